// What every tab needs: words, elements, requests, and what outlives a reload.

export const byId = (id) => document.getElementById(id);
export const words = JSON.parse(document.body.dataset.words);
// Fills a phrase's slots, of which `{count:# item|# items}` chooses a plural.
export const say = (key, values) =>
  words[key].replace(/\{(\w+)(?::([^|}]*)\|([^}]*))?\}/g, (_, name, one, other) =>
    one ? (values[name] === 1 ? one : other).replace("#", values[name]) : values[name]);
const PATIENCE_MS = 15000;

// For this tab only, until it is closed.
export const recall = (key) => JSON.parse(sessionStorage.getItem(key));
export function remember(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // Too large to keep. An older copy would be worse than none.
    sessionStorage.removeItem(key);
  }
}

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

// Both forms are there, and a switch shows one. `html` is only ever the server's rendering of Markdown.
export function answerBody({ text, html }) {
  if (!text.trim()) return [element("p", "note empty", words.empty_answer)];
  const said = element("div", "said");
  said.innerHTML = html;
  return [said, element("div", "raw", text)];
}

export function showError(code) {
  byId("error").hidden = !code;
  byId("error").textContent = code ? (words[`error_${code}`] ?? words.error_other) : "";
}

// The response, or the code of the error that has been shown.
export async function request(path, body, signal = AbortSignal.timeout(PATIENCE_MS)) {
  const token = recall("token");
  const headers = { "Content-Type": "application/json" };
  // A header cannot hold other characters, and no token does.
  if (token) headers.Authorization = `Bearer ${token.replace(/[^!-~]/g, " ")}`;
  let code = null;
  try {
    const method = body ? "POST" : "GET";
    const response = await fetch(`/api/${path}`, { method, headers, signal, body: body && JSON.stringify(body) });
    if (!response.ok) code = (await response.json()).error ?? "other";
    if (response.status === 401) byId("sign-in").hidden = false;
    showError(code === "token" && token ? "wrong_token" : code);
    return code ?? response;
  } catch {
    if (signal.reason?.name !== "AbortError") showError("other");
    return "other";
  }
}

export const json = async (path, body) => (await request(path, body)).json?.().catch(() => showError("other"));
