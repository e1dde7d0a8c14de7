// The Battle tab.

import { answerBody, byId, element, json, recall, remember, request, say, words } from "./shared.js";

const WAITING_NOTE_AFTER = 5;
// A tap so soon after the buttons appear was meant for whatever was there before.
const UNSEEN_MS = 800;
// `turns` are those that both models finished, and `seen` tells the server so. `sent` is a message with no answer yet.
const fresh = () => ({ id: null, turns: [], seen: "", sent: null, broken: false, result: null });
let battle = recall("battle") ?? fresh();
// The turn under way, or the one that just failed.
let open = null;
let answering = null;
let armVotes;

function drawSide(side, index) {
  const name = battle.result?.["ab"[index]];
  const silence = Math.floor((Date.now() - side.heard) / 1000);
  const writing = answering && !side.final && !side.cause;
  const blamed = side.cause && side.cause !== "budget";
  return element(
    "div", writing ? "box writing" : "box",
    element("h3", "", words[`side_${"ab"[index]}`], name && `: ${name}`),
    ...(!blamed && (side.text || side.final) ? answerBody(side) : []),
    blamed && element("p", "failures", words[`model_${side.cause}`]),
    side.truncated && element("p", "note", words.truncated),
    writing && side.thinking && element("p", "note thinking", words.thinking),
    writing && silence >= WAITING_NOTE_AFTER && element("p", "note waiting", say("waiting", { seconds: silence })),
  );
}

const drawTurn = ({ question, sides }) =>
  element("div", "turn", element("div", "asked", question), element("div", "texts", ...sides.map(drawSide)));

function drawOpenTurn() {
  if (answering && open) byId("conversation").lastChild.replaceWith(drawTurn(open));
}

function outcome() {
  const { result, broken } = battle;
  if (result) {
    const sentence = say("voted", { ...result, vote: words[`choice_${result.vote}`] });
    return result.flagged ? `${sentence} ${words.flagged}` : sentence;
  }
  if (answering || !broken) return "";
  const cause = open?.sides.some((side) => side.cause === "budget") ? words.budget_spent : words.no_vote;
  return battle.turns.length ? `${cause} ${words.vote_on_earlier}` : cause;
}

// While the models write, the buttons keep their room, so that nothing moves when they appear.
function drawVotes() {
  const votes = byId("votes");
  votes.hidden = Boolean(battle.result) || !(answering || battle.turns.length);
  votes.classList.toggle("reserved", Boolean(answering));
  const disable = (off) => votes.querySelectorAll("button").forEach((button) => (button.disabled = off));
  disable(true);
  clearTimeout(armVotes);
  if (!answering) armVotes = setTimeout(disable, UNSEEN_MS, false);
}

// A message that got no answer goes back into the box, ahead of whatever has been typed since.
function takeBackMessage() {
  byId("prompt").value = [battle.sent, byId("prompt").value].filter(Boolean).join("\n");
  battle.sent = null;
  remember("message", byId("prompt").value);
}

function draw() {
  remember("battle", battle);
  byId("conversation").replaceChildren(...[...battle.turns, ...(open ? [open] : [])].map(drawTurn));
  byId("send").disabled = Boolean(answering);
  byId("send").textContent = battle.broken && !answering ? words.retry : words.send;
  drawVotes();
  byId("outcome").textContent = outcome();
  byId("outcome").hidden = !outcome();
}

// As the server counts: by code point.
function fitsTheLimit() {
  const [count, most] = [[...byId("prompt").value].length, Number(byId("prompt").dataset.most)];
  byId("too-long").textContent = say("too_long", { count, most });
  return (byId("too-long").hidden = count <= most);
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

// The mark of the turns so far, if both models answered.
async function follow(response, { sides }) {
  const clock = setInterval(drawOpenTurn, 1000);
  try {
    for await (const event of events(response)) {
      if ("ready" in event) return event.ready && event.seen;
      Object.assign(sides["ab".indexOf(event.side)], event, { heard: Date.now() });
      drawOpenTurn();
    }
  } catch {
    // A broken stream ends the turn as a failed model does.
  } finally {
    clearInterval(clock);
  }
  return false;
}

async function ask(event) {
  event.preventDefault();
  const question = byId("prompt").value;
  if (answering || !question.trim() || !fitsTheLimit()) return;
  const { signal } = (answering = new AbortController());
  byId("send").disabled = true;
  const { id, seen } = battle.result ? fresh() : battle;
  const response = await request("ask", { prompt: question, battle: id, seen }, signal);
  if (response.ok) {
    battle = { ...(battle.result ? fresh() : battle), id: response.headers.get("X-Battle"), sent: question, broken: true };
    open = { question, sides: [0, 1].map(() => ({ text: "", heard: Date.now() })) };
    byId("prompt").value = byId("prompt").value.replace(question, "");
    remember("message", byId("prompt").value);
    draw();
    byId("conversation").lastChild.scrollIntoView({ block: "nearest" });
    const mark = await follow(response, open);
    if (signal.aborted) return;
    if (mark) [battle, open] = [{ ...battle, seen: mark, sent: null, broken: false, turns: [...battle.turns, open] }, null];
    takeBackMessage();
  }
  if (signal.aborted) return;
  answering = null;
  draw();
}

async function vote(choice) {
  const voted = battle;
  const result = await json("vote", { battle: battle.id, vote: choice, seen: battle.seen });
  if (!result || battle !== voted) return;
  [battle, open] = [{ ...battle, result, broken: false }, null];
  draw();
}

export function startBattles() {
  byId("prompt").value = recall("message") ?? "";
  takeBackMessage();
  byId("ask").addEventListener("submit", ask);
  byId("prompt").addEventListener("input", () => {
    remember("message", byId("prompt").value);
    fitsTheLimit();
  });
  byId("prompt").addEventListener("keydown", (event) => {
    // A phone's keyboard has no Shift+Enter, so there Enter is a new line.
    if (matchMedia("(pointer: coarse)").matches) return;
    // Enter also confirms a word in a Japanese input method, which Safari reports only by this key code.
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229) ask(event);
  });
  for (const button of byId("votes").querySelectorAll("button")) button.addEventListener("click", () => vote(button.dataset.vote));
  byId("new-battle").addEventListener("click", () => {
    answering?.abort();
    takeBackMessage();
    [battle, open, answering] = [fresh(), null, null];
    draw();
  });
  draw();
}
