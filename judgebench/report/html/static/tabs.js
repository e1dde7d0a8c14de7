"use strict";
// Switches between raters. Without scripts, every rater's panel is shown.
const tabs = [...document.querySelectorAll(".tabs button")];

function chooseTab(chosen) {
  for (const tab of tabs) {
    tab.setAttribute("aria-pressed", tab === chosen);
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

for (const tab of tabs) tab.addEventListener("click", () => chooseTab(tab));
chooseTab(tabs[0]);
