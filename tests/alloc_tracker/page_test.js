// Appended to the page that programs/spike.cpp writes. Uses it as a reader would.
const failures = [];
const expect = (holds, what) => holds || failures.push(what);
const textOf = (id) => document.getElementById(id).textContent;
const spikeName = "vector<Foo<'</" + "script><img src=x>'>>";

const plot = document.getElementById("chart");
const box = plot.getBoundingClientRect();
const clickAt = (x) => plot.dispatchEvent(
  new MouseEvent("click", { clientX: box.left + x, clientY: box.top + 100 }));

// The spike is found by its colour, high up in the chart.
const row = plot.getContext("2d").getImageData(0, plot.height / 4, plot.width, 1).data;
let spikeX = -1;
for (let x = 0; x < plot.width; ++x) {
  if (row[4 * x + 3] > 200 && row[4 * x] > 2 * row[4 * x + 2]) spikeX = x / devicePixelRatio;
}
expect(spikeX > 0, "the spike is drawn");

expect(textOf("verdict").includes("1990 of 1990"), "the verdict");
expect(textOf("recurring").includes("EveryFrame()"), "the recurring site");
expect(textOf("one-off").includes(spikeName), "a file's name stays text");
expect(textOf("zones").includes('vector<Foo<"</' + 'script>">><' + "!--<b>&amp;"),
       "a zone's name stays text");

clickAt(spikeX + 1);
expect(textOf("frame").includes("Frame 1234: 70,500 bytes"), "a click near the spike picks it");
expect(textOf("frame").includes(spikeName), "the spike's site is shown");
const site = document.querySelector("#frame details");
site.dispatchEvent(new Event("toggle"));
expect(site.querySelector("ol").textContent.includes("main"), "a site opens to its stack");

plot.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
expect(textOf("frame").includes("Frame 1235: 500 bytes"), "an arrow key moves on");
clickAt(spikeX - 100);
expect(!textOf("frame").includes(spikeName), "another frame doesn't show the spike's site");
expect(!document.querySelector("img"), "no name became an element");

document.body.textContent = `RESULT: ${failures.length ? failures.join("; ") : "passed"}.`;
