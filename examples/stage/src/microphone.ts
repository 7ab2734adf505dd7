// Records one sentence, and has the Whisper worker write it down.

import type { Report } from "./whisper";

const WHISPER_HERTZ = 16_000;
const SPEECH_PEAK = 0.05;
const CLOSING_SILENCE_MS = 700;
const LONGEST_MS = 12_000;

/** Records until the speaker falls silent. Silence gives nothing, since Whisper would find words in it. */
async function record(stream: MediaStream, stop: AbortSignal): Promise<Float32Array | undefined> {
  const context = new AudioContext();
  const meter = new AnalyserNode(context, { fftSize: 32_768 });
  context.createMediaStreamSource(stream).connect(meter);
  const recorder = new MediaRecorder(stream);
  const recorded = new Promise<BlobEvent>((resolve) => (recorder.ondataavailable = resolve));
  recorder.start();

  const latest = new Float32Array(meter.fftSize);
  const started = performance.now();
  let lastSpoke: number | undefined;
  while (!stop.aborted && performance.now() - started < LONGEST_MS) {
    await new Promise((resolve) => setTimeout(resolve, 100));
    meter.getFloatTimeDomainData(latest);
    if (latest.some((sample) => sample > SPEECH_PEAK)) lastSpoke = performance.now();
    else if (lastSpoke && performance.now() - lastSpoke > CLOSING_SILENCE_MS) break;
  }
  recorder.stop();
  for (const track of stream.getTracks()) track.stop();
  await context.close();
  if (!lastSpoke) return undefined;
  const bytes = await (await recorded).data.arrayBuffer();
  return (await new OfflineAudioContext(1, 1, WHISPER_HERTZ).decodeAudioData(bytes)).getChannelData(0);
}

let worker: Worker | undefined;

function startWorker(): Worker {
  const started = new Worker("whisper.js", { type: "module" });
  started.addEventListener("error", () => (worker = undefined));
  return started;
}

function transcribe(samples: Float32Array, onStatus: (text: string) => void): Promise<string> {
  const whisper = (worker ??= startWorker());
  return new Promise((resolve, reject) => {
    const fail = (cause: unknown): void => {
      // The next press starts afresh.
      whisper.terminate();
      worker = undefined;
      reject(new Error("The speech model could not be loaded. Check your connection and try again, or type.", { cause }));
    };
    whisper.onerror = fail;
    whisper.onmessage = ({ data }: MessageEvent<Report>): void => {
      if ("text" in data) resolve(data.text);
      else if ("failure" in data) fail(data.failure);
      else onStatus(data.percent < 100 ? `Fetching the speech model: ${String(data.percent)}%` : "Working out what you said…");
    };
    whisper.postMessage(samples);
  });
}

async function openMicrophone(): Promise<MediaStream> {
  try {
    return await navigator.mediaDevices.getUserMedia({ audio: true });
  } catch (cause) {
    throw new Error("There is no microphone, or this page may not use it. You can type instead.", { cause });
  }
}

/** Throws an error whose message is for the spectator. */
export async function listen(stop: AbortSignal, onStatus: (text: string) => void): Promise<string> {
  const stream = await openMicrophone();
  // The model loads while the spectator speaks.
  worker ??= startWorker();
  onStatus("Listening. Speak now.");
  const samples = await record(stream, stop);
  if (!samples) throw new Error("Nothing was heard.");
  onStatus("Working out what you said…");
  return transcribe(samples, onStatus);
}
