// A neuron's loss, by the plain formula or a stable one. Run:
//   exactperc conform neuron-loss -- node examples/neuron_loss.js plain
//   exactperc conform neuron-loss -- node examples/neuron_loss.js stable
const formulas = {
  plain: (h, label) => Math.log(2 * Math.cosh(h)) - label * h,
  stable: (h, label) => Math.max(-2 * label * h, 0) + Math.log1p(Math.exp(-2 * Math.abs(h))),
};
const loss = formulas[process.argv[2]];

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, h, label } = JSON.parse(line);
  const value = loss(Number(h), label);
  // JSON has no Infinity or NaN, so those go as text.
  console.log(JSON.stringify({ id, value: Number.isFinite(value) ? value : String(value) }));
});
