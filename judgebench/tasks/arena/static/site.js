// The tabs, the access token and the leaderboard.

import { startBattles } from "./battle.js";
import { resumeLabelling, startLabelling } from "./label.js";
import { byId, json, recall, remember } from "./shared.js";

const links = [...document.querySelectorAll("[data-tab]")];
let admitted = false;
let timer;
let shownBoard;

async function refreshBoard() {
  clearTimeout(timer);
  if (byId("leaderboard-tab").hidden) return;
  const board = document.hidden ? null : await json(`leaderboard?lang=${document.documentElement.lang}`);
  if (board?.html && board.html !== shownBoard) byId("board").innerHTML = shownBoard = board.html;
  if (board) byId("behind").hidden = !board.behind;
  clearTimeout(timer);
  timer = setTimeout(refreshBoard, board?.behind ? 700 : 5000);
}

function showTab() {
  const chosen = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    link.setAttribute("aria-current", link === chosen);
    byId(`${link.dataset.tab}-tab`).hidden = !admitted || link !== chosen;
  }
  for (const link of document.querySelectorAll(".language")) link.hash = chosen.hash;
  const labelling = admitted && chosen.dataset.tab === "label";
  // The browser would scroll to where the link was clicked, which is away from the answer.
  history.scrollRestoration = labelling ? "manual" : "auto";
  if (labelling) resumeLabelling();
  refreshBoard();
}

async function enter() {
  admitted = Boolean(await json("access"));
  if (admitted) byId("sign-in").hidden = true;
  showTab();
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  remember("token", byId("token").value.trim());
  enter();
});
for (const box of document.querySelectorAll("[data-formats]")) {
  const { formats } = box.dataset;
  const apply = () => byId(formats).classList.toggle("formatted", box.checked);
  box.checked = recall(formats) ?? box.defaultChecked;
  box.addEventListener("change", () => remember(formats, apply()));
  apply();
}
addEventListener("hashchange", showTab);
if (byId("battle-tab")) startBattles();
if (byId("label-tab")) startLabelling();
enter();
