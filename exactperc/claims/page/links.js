// A link opens the claim that it leads to, and printing opens every claim.
function reveal() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (target?.closest("details")) {
    target.closest("details").open = true;
    target.scrollIntoView();
  }
}
addEventListener("DOMContentLoaded", reveal);
addEventListener("hashchange", reveal);
// Following the same link twice changes no address.
addEventListener("click", (event) => event.target.closest("a") && setTimeout(reveal));

let closed = [];
addEventListener("beforeprint", () => {
  closed = [...document.querySelectorAll("details:not([open])")];
  closed.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)));
