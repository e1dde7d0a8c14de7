// After Back or a reload, the page is as it was left: its filters, page of questions, open cases, tab and scroll.
const PLACE = `judgebench ${location.pathname}`;
const every = (selector) => [...document.querySelectorAll(selector)];
const valueKey = (control) => (control.type === "checkbox" ? "checked" : "value");

function currentPlace() {
  return {
    controls: every("select, input").map((control) => control[valueKey(control)]),
    start: Number(document.getElementById("question-list")?.dataset.start),
    examples: every(".example-filters").map((filters) => filters.dataset.limit),
    open: every("details").map((details) => details.open),
    tab: tabs.findIndex((tab) => tab.getAttribute("aria-pressed") === "true"),
    top: scrollY,
  };
}

function goTo(place) {
  const controls = every("select, input");
  // The file may have been written again since.
  if (controls.length !== place.controls.length) return;
  controls.forEach((control, index) => (control[valueKey(control)] = place.controls[index]));
  document.getElementById("filters")?.dispatchEvent(new CustomEvent("restore", { detail: place.start }));
  every(".example-filters").forEach((filters, index) => {
    filters.dispatchEvent(new CustomEvent("restore", { detail: Number(place.examples[index]) }));
  });
  // A live list, since opening a question draws its cases.
  const folds = document.getElementsByTagName("details");
  for (let index = 0; index < folds.length; index++) {
    folds[index].open = Boolean(place.open[index]);
    if (folds[index].open) folds[index].dispatchEvent(new Event("toggle"));
  }
  if (tabs[place.tab]) chooseTab(tabs[place.tab]);
  scrollTo({ top: place.top, behavior: "instant" });
}

// A sandboxed frame, as in MLflow, has no storage.
if (window.top === window) {
  addEventListener("pagehide", () => sessionStorage.setItem(PLACE, JSON.stringify(currentPlace())));
  const left = sessionStorage.getItem(PLACE);
  if (left && performance.getEntriesByType("navigation")[0]?.type !== "navigate") goTo(JSON.parse(left));
}
