// The Battle tab.

import { answerBody, byId, element, json, recall, remember, request, say, words } from "./shared.js";

const WAITING_NOTE_AFTER = 5;
// `turns` are those that both models finished. After a turn that they did not, there is no vote until a retry.
const fresh = () => ({ id: null, turns: [], broken: false, result: null });
let battle = recall("battle") ?? fresh();
// The turn under way, or the one that just failed.
let open = null;
let answering = null;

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
  return open?.sides.some((side) => side.cause === "budget") ? words.budget_spent : words.no_vote;
}

function draw() {
  remember("battle", battle);
  byId("conversation").replaceChildren(...[...battle.turns, ...(open ? [open] : [])].map(drawTurn));
  byId("send").disabled = Boolean(answering);
  byId("send").textContent = battle.broken && !answering ? words.retry : words.send;
  byId("votes").hidden = !battle.id || battle.broken || Boolean(answering || battle.result);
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

// The battle's id, if both models answered.
async function follow(response, { sides }) {
  const clock = setInterval(drawOpenTurn, 1000);
  try {
    for await (const event of events(response)) {
      if ("ready" in event) return event.ready && event.battle;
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
  const response = await request("ask", { prompt: question, battle: battle.result ? null : battle.id }, signal);
  if (response.ok) {
    battle = { ...(battle.result ? fresh() : battle), broken: true };
    open = { question, sides: [0, 1].map(() => ({ text: "", heard: Date.now() })) };
    // The message stays remembered, for a reload in mid-answer.
    byId("prompt").value = "";
    draw();
    byId("conversation").lastChild.scrollIntoView({ block: "nearest" });
    const id = await follow(response, open);
    if (signal.aborted) return;
    if (id) [battle, open] = [{ ...battle, id, broken: false, turns: [...battle.turns, open] }, null];
    else byId("prompt").value = [question, byId("prompt").value].filter(Boolean).join("\n");
    remember("message", byId("prompt").value);
  }
  if (signal.aborted) return;
  answering = null;
  draw();
}

async function vote(choice) {
  const voted = battle;
  const result = await json("vote", { battle: battle.id, vote: choice });
  if (!result || battle !== voted) return;
  battle.result = result;
  draw();
}

export function startBattles() {
  byId("prompt").value = recall("message") ?? "";
  byId("ask").addEventListener("submit", ask);
  byId("prompt").addEventListener("input", () => {
    remember("message", byId("prompt").value);
    fitsTheLimit();
  });
  byId("prompt").addEventListener("keydown", (event) => {
    // Enter also confirms a word in a Japanese input method, which Safari reports only by this key code.
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229) ask(event);
  });
  for (const button of byId("votes").children) button.addEventListener("click", () => vote(button.dataset.vote));
  byId("new-battle").addEventListener("click", () => {
    answering?.abort();
    [battle, open, answering] = [fresh(), null, null];
    draw();
  });
  draw();
}
