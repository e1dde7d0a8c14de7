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
// The vote on its way to the server.
let voting = null;
let armVotes;
// Each turn's element. Drawing one again would lose the visitor's selection and scroll in it.
const turnElements = new WeakMap();
const drawnFrom = new WeakMap();

// Replaces an element's children only if what they show has changed.
function update(node, content, draw) {
  const key = JSON.stringify(content);
  if (drawnFrom.get(node) === key) return;
  drawnFrom.set(node, key);
  node.replaceChildren(...draw().filter(Boolean));
}

function drawSide(box, side, index) {
  const [heading, answer, notes] = box.children;
  const name = battle.result?.["ab"[index]];
  const silence = Math.floor((Date.now() - side.heard) / 1000);
  const writing = Boolean(answering && !side.final && !side.cause);
  const blamed = side.cause && side.cause !== "budget";
  const hasAnswer = Boolean(!blamed && (side.text || side.final));
  const remarks = [
    blamed && ["failures", words[`model_${side.cause}`]],
    side.truncated && ["note", words.truncated],
    writing && side.thinking && ["note thinking", words.thinking],
    writing && silence >= WAITING_NOTE_AFTER && ["note waiting", say("waiting", { seconds: silence })],
  ].filter(Boolean);
  box.classList.toggle("writing", writing);
  update(heading, [name], () => [words[`side_${"ab"[index]}`], name && `: ${name}`]);
  update(answer, [hasAnswer, side.text], () => (hasAnswer ? answerBody(side) : []));
  update(notes, remarks, () => remarks.map(([className, text]) => element("p", className, text)));
}

function drawTurn(turn) {
  if (!turnElements.has(turn)) {
    const boxes = turn.sides.map(() => element("div", "box", element("h3", ""), element("div", ""), element("div", "")));
    turnElements.set(turn, element("div", "turn", element("div", "asked", turn.question), element("div", "texts", ...boxes)));
  }
  const node = turnElements.get(turn);
  turn.sides.forEach((side, index) => drawSide(node.lastChild.children[index], side, index));
  return node;
}

function drawOpenTurn() {
  if (answering && open) drawTurn(open);
}

function drawConversation() {
  const conversation = byId("conversation");
  const turns = [...battle.turns, ...(open ? [open] : [])].map(drawTurn);
  for (const node of [...conversation.children]) if (!turns.includes(node)) node.remove();
  conversation.append(...turns.filter((node) => !node.isConnected));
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

// An input method garbles the word that it is composing if the box changes, so changes wait for that word.
let composing = false;
const waitingEdits = [];

function editPrompt(...edits) {
  waitingEdits.push(...edits);
  if (composing) return;
  for (const edit of waitingEdits.splice(0)) edit(byId("prompt"));
  remember("message", byId("prompt").value);
}

function removeMessage(message) {
  editPrompt((box) => {
    const start = box.value.indexOf(message);
    if (start >= 0) box.setRangeText("", start, start + message.length);
  });
}

// A message that got no answer goes back into the box, ahead of whatever has been typed since.
function takeBackMessage() {
  const owner = battle;
  editPrompt((box) => {
    if (!owner.sent) return;
    const message = box.value ? `${owner.sent}\n` : owner.sent;
    const [start, end] = [box.selectionStart, box.selectionEnd];
    box.value = message + box.value;
    box.setSelectionRange(start + message.length, end + message.length);
    owner.sent = battle.sent = null;
    remember("battle", battle);
  });
}

function draw() {
  remember("battle", battle);
  drawConversation();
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
  drawVotes();
  // After a vote, this message starts a new battle.
  await voting;
  const { id, seen } = battle.result ? fresh() : battle;
  const response = await request("ask", { prompt: question, battle: id, seen }, signal);
  if (response.ok) {
    battle = { ...(battle.result ? fresh() : battle), id: response.headers.get("X-Battle"), sent: question, broken: true };
    open = { question, sides: [0, 1].map(() => ({ text: "", heard: Date.now() })) };
    removeMessage(question);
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
  byId("prompt").addEventListener("compositionstart", () => (composing = true));
  byId("prompt").addEventListener("compositionend", () => {
    composing = false;
    // Safari puts the word into the box only after this event.
    setTimeout(editPrompt);
  });
  for (const button of byId("votes").querySelectorAll("button")) {
    button.addEventListener("click", () => (voting = vote(button.dataset.vote)));
  }
  byId("new-battle").addEventListener("click", () => {
    answering?.abort();
    takeBackMessage();
    [battle, open, answering] = [fresh(), null, null];
    draw();
  });
  draw();
}
