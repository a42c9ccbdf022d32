#include "server/page.h"

namespace hearken {

// Recognised text and file names go only into textContent. Addresses are relative, for proxies.
const std::string_view kPage = R"page(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Hearken</title>
<style>
:root { color-scheme: light dark; font: 17px/1.5 system-ui, sans-serif; }
body { max-width: 44rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; } h2 { font-size: 1.1rem; margin-top: 2rem; }
button, input { font: inherit; } button { padding: .4rem 1.2rem; cursor: pointer; }
.words { min-height: 4.5rem; max-height: 18rem; overflow-y: auto; margin-top: .8rem; padding: .8rem;
  border: 1px solid #8886; border-radius: .4rem; white-space: pre-wrap; overflow-wrap: anywhere; }
#partial, .status { opacity: .7; } .status { margin-left: .6rem; }
.status.failed { color: #d33; opacity: 1; }
#drop { display: block; padding: 1.6rem; border: 2px dashed #8888; border-radius: .4rem;
  text-align: center; cursor: pointer; }
#drop.over, #drop:focus-within { border-color: #38c; background: #38c2; }
#file { position: absolute; opacity: 0; width: 1px; }
#file-status { margin: .4rem 0 0; overflow-wrap: anywhere; }
</style>
<h1>Hearken</h1>
<label id="lock" hidden>Token <input id="token" type="password" autocomplete="off"></label>
<h2>Live captions</h2>
<button id="listen">Start listening</button><span id="live-status" class="status" role="status"></span>
<div id="captions" class="words" dir="auto"><span id="final" aria-live="polite"></span><span id="partial"></span></div>
<h2>Transcribe a file</h2>
<label id="drop">Drop an audio or video file here, or click to choose one<input id="file" type="file"></label>
<p id="file-status" class="status" role="status"></p>
<div id="transcript" class="words" dir="auto"></div>
<script>
"use strict";
const $ = id => document.getElementById(id);
function report(id, text, failed = false) {
  $(id).textContent = text;
  $(id).classList.toggle("failed", failed);
}
fetch("health").then(reply => reply.json()).then(health => $("lock").hidden = !health.needs_token);

// Sends a tenth of a second at a time, as 16-bit samples.
const recorder = `registerProcessor("recorder", class extends AudioWorkletProcessor {
  block = new Int16Array(Math.round(sampleRate / 10));
  filled = 0;
  process([[samples = []]]) {
    for (const sample of samples) {
      this.block[this.filled++] = Math.max(-32768, Math.min(32767, Math.round(sample * 32768)));
      if (this.filled == this.block.length) { this.port.postMessage(this.block); this.filled = 0; }
    }
    return true;
  }
});`;

let stop = null;
async function listen() {
  if (!navigator.mediaDevices) throw Error("Browsers allow the microphone only on localhost or over HTTPS.");
  const microphone = await navigator.mediaDevices.getUserMedia(
      {audio: {noiseSuppression: false, echoCancellation: false, autoGainControl: false}});
  const audio = new AudioContext();
  await audio.audioWorklet.addModule(URL.createObjectURL(new Blob([recorder], {type: "text/javascript"})));
  const node = new AudioWorkletNode(audio, "recorder",
      {numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit"});
  const address = new URL(".", location.href.replace(/^http/, "ws"));
  if ($("token").value) address.search = "token=" + encodeURIComponent($("token").value);
  const socket = new WebSocket(address);
  const release = () => {
    node.port.onmessage = null;
    microphone.getTracks().forEach(track => track.stop());
    if (audio.state != "closed") audio.close();
  };
  socket.onopen = () => {
    socket.send(JSON.stringify({config: {sample_rate: audio.sampleRate, words: false}}));
    node.port.onmessage = event => socket.send(event.data);
    audio.createMediaStreamSource(microphone).connect(node);
    stop = () => { release(); socket.send('{"eof":1}'); };
    $("listen").textContent = "Stop";
    $("listen").disabled = false;
    report("live-status", "Listening");
  };
  socket.onmessage = event => {
    const result = JSON.parse(event.data);
    if (result.text) $("final").append(result.text + "\n");
    const partial = result.partial ?? "";
    if (!result.text && partial == $("partial").textContent) return;
    $("partial").textContent = partial;
    $("captions").scrollTop = $("captions").scrollHeight;
  };
  socket.onclose = event => {
    release();
    const cause = stop ? "The connection was lost."
        : $("lock").hidden ? "The server is busy or has stopped." : "The token is wrong, or the server is busy.";
    report("live-status", event.code == 1000 ? "" : event.reason || cause, event.code != 1000);
    stop = null;
    $("listen").textContent = "Start listening";
    $("listen").disabled = false;
  };
}
$("listen").onclick = () => {
  $("listen").disabled = true;
  if (stop) return stop();
  listen().catch(error => { report("live-status", error.message, true); $("listen").disabled = false; });
};

let upload = null;
async function transcribe(file) {
  if (!file) return;
  upload?.abort();
  const {signal} = upload = new AbortController();
  report("file-status", `Transcribing ${file.name}`);
  $("transcript").textContent = "";
  const body = new FormData();
  body.append("file", file);
  try {
    const headers = $("token").value ? {Authorization: "Bearer " + $("token").value} : {};
    const reply = await fetch("v1/audio/transcriptions", {method: "POST", body, headers, signal});
    const result = await reply.json();
    if (!reply.ok) throw Error(result.error.message);
    $("transcript").textContent = result.text;
    const note = reply.headers.get("X-Hearken-Warning") ?? (result.text ? "" : "no speech was recognised");
    report("file-status", file.name + (note && ": " + note));
  } catch (error) {
    if (!signal.aborted) report("file-status", `${file.name}: ${error.message}`, true);
  }
}
$("file").onchange = () => { transcribe($("file").files[0]); $("file").value = ""; };
document.ondragover = event => { event.preventDefault(); $("drop").classList.add("over"); };
document.ondragleave = () => $("drop").classList.remove("over");
document.ondrop = event => {
  event.preventDefault();
  $("drop").classList.remove("over");
  const files = event.dataTransfer.files;
  files.length > 1 ? report("file-status", "Drop one file at a time.", true) : transcribe(files[0]);
};
</script>
</html>
)page";

}  // namespace hearken
