#include "server/service.h"

namespace reel::server {

// All that comes from a user or a model goes in as text nodes, never as markup.
std::string_view page() {
  return R"html(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>reel</title>
<link rel="icon" href="data:,">
<style>
  :root { color-scheme: light dark; font: 17px/1.5 system-ui, sans-serif; }
  body { max-width: 44rem; margin: 2rem auto; padding: 0 1rem; }
  input { box-sizing: border-box; width: 100%; padding: .5rem; font: inherit; }
  #sentence { line-height: 2.2; white-space: pre-wrap; overflow-wrap: anywhere; }
  mark { padding: .2rem .3rem; border-radius: .3rem; background: #fd7; color: #000; }
  mark::after { content: attr(data-slot); margin-left: .4rem; font-size: .7rem; font-weight: bold; }
  td { padding-right: 1rem; overflow-wrap: anywhere; }
  pre { overflow: auto; font-size: .8rem; }
  #error { color: #d33; }
</style>
<h1>reel</h1>
<p><label>A sentence <input id="text" dir="auto" autocomplete="off" autofocus></label></p>
<p id="locked" hidden><label>The server's token <input id="token" type="password"></label></p>
<p id="error" role="alert"></p>
<div id="answer" aria-live="polite" hidden>
  <p id="sentence" dir="auto"></p>
  <table id="values" aria-label="Slots"></table>
  <h2>Intents</h2>
  <table id="intents"></table>
  <details><summary>JSON</summary><pre id="json"></pre></details>
</div>
<script>
  const $ = id => document.getElementById(id);
  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }
  const row = (...cells) => element("tr", ...cells.map(cell => element("td", cell)));
  const percent = share => `${(100 * share).toFixed(1)}%`;

  function show(answer) {
    const letters = [...answer.text];  // offsets count code points
    const parts = [];
    let at = 0;
    for (const {start, end, entity} of answer.entities) {
      const mark = element("mark", letters.slice(start, end).join(""));
      mark.dataset.slot = entity;
      parts.push(letters.slice(at, start).join(""), mark);
      at = end;
    }
    $("sentence").replaceChildren(...parts, letters.slice(at).join(""));
    $("values").replaceChildren(...answer.entities.map(own => row(own.entity,
        "canonical" in own ? JSON.stringify(own.canonical) : own.value,
        percent(own.confidence_entity))));
    $("intents").replaceChildren(
        ...answer.intent_ranking.slice(0, 5).map(own => row(own.name, percent(own.confidence))));
    $("json").textContent = JSON.stringify(answer, null, 2);
  }

  let asked = 0;
  async function ask() {
    const text = $("text").value, own = ++asked;
    let answer, status;
    try {
      const reply = await fetch("model/parse", {method: "POST", body: JSON.stringify({text}),
          headers: $("token").value ? {Authorization: `Bearer ${$("token").value}`} : {}});
      [answer, status] = [await reply.json(), reply.status];
    } catch (error) {
      answer = {error: `no answer from the server: ${error.message}`};
    }
    if (own !== asked) return;  // more has been typed since
    if (status === 401) $("locked").hidden = false;
    $("error").textContent = status === 401 ? "Enter the right token." : answer.error ?? "";
    $("answer").hidden = !text || "error" in answer;
    if (!$("answer").hidden) show(answer);
  }
  $("text").oninput = $("token").oninput = ask;
  $("text").value = new URLSearchParams(location.hash.slice(1)).get("text") ?? "";
  ask();
</script>
</html>
)html";
}

}  // namespace reel::server
