// A worker that turns 16 kHz samples into text. It is a bundle of its own, fetched when it is first started.

import { env, pipeline } from "@huggingface/transformers";

export type Report = { percent: number } | { text: string } | { failure: string };

function report(message: Report): void {
  postMessage(message);
}

// The default is a CDN. The library's own cache goes by URL alone, so it would keep an old wasm after an upgrade.
const runtime = new URL("ort-wasm-simd-threaded", import.meta.url).href;
if (env.backends.onnx.wasm) env.backends.onnx.wasm.wasmPaths = { mjs: `${runtime}.mjs`, wasm: `${runtime}.wasm` };
env.useWasmCache = false;

const loading = pipeline("automatic-speech-recognition", "Xenova/whisper-tiny.en", {
  device: "wasm",
  dtype: "q8",
  progress_callback: (progress) => {
    if (progress.status === "progress_total") report({ percent: Math.floor(progress.progress) });
  },
});
// A failure is reported when there is something to transcribe.
loading.catch(() => undefined);

async function transcribe(samples: Float32Array): Promise<void> {
  try {
    const recognise = await loading;
    // On noise Whisper can repeat itself at length.
    const { text } = await recognise(samples, { max_new_tokens: 40 });
    report({ text: text.trim() });
  } catch (error) {
    report({ failure: String(error) });
  }
}

addEventListener("message", (event: MessageEvent<Float32Array>) => void transcribe(event.data));
