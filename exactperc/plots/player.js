for (const player of document.querySelectorAll(".exactperc-player:not([data-ready])")) {
  const parts = [...player.querySelectorAll("[data-frame]")];
  const last = Math.max(...parts.map((part) => part.dataset.frame));
  const [toggle, replay] = player.querySelectorAll("button");
  let frame = last;
  let timer = null;

  function pause() {
    clearTimeout(timer);
    timer = null;
    toggle.textContent = "Play";
  }

  function playFrom(number) {
    pause();
    frame = number;
    for (const part of parts) part.dataset.shown = Number(part.dataset.frame) === frame;
    if (frame < last) {
      timer = setTimeout(playFrom, player.dataset.frameMs, frame + 1);
      toggle.textContent = "Pause";
    }
  }

  toggle.onclick = () => (timer ? pause() : playFrom(frame < last ? frame : 0));
  replay.onclick = () => playFrom(0);
  toggle.parentNode.hidden = last === 0;
  player.dataset.ready = true;

  // It may lie far down a page or in a closed section, so it waits until it is seen.
  const watcher = new IntersectionObserver((changes) => {
    if (changes.some((change) => change.isIntersecting)) {
      watcher.disconnect();
      if (!matchMedia("(prefers-reduced-motion: reduce)").matches) playFrom(0);
    }
  });
  watcher.observe(player);
}
