// Films a QR code, for the kiosk to read: Safari and Firefox cannot.
import { ApiError, api } from "../lib/api.js";
import { el } from "../lib/dom.js";

const SIDE = 480;
const PAUSE_MS = 150;
const PATIENCE_MS = 10000;
/** A phone that is put down would otherwise keep the kiosk and the network busy all day. */
const GIVE_UP_MS = 120000;

/** @type {Record<string, string>} */
const REFUSALS = {
  NotAllowedError: "The browser may not use the camera. Allow it in this site's settings",
  NotFoundError: "This device has no camera. Use a scanner",
  NotReadableError: "Another app is using the camera. Close that",
};

async function openCamera() {
  try {
    const video = { facingMode: "environment", width: { ideal: 1280 } };
    return await navigator.mediaDevices.getUserMedia({ video });
  } catch (error) {
    const reason = REFUSALS[/** @type {Error} */ (error).name];
    throw new Error(`${reason ?? "The camera did not start. Try again"}, or type the code.`);
  }
}

/**
 * The square in the middle of the picture, which is what the page shows, in grey.
 * @param {HTMLVideoElement} video
 * @param {CanvasRenderingContext2D} context
 */
function grab(video, context) {
  const side = Math.min(video.videoWidth, video.videoHeight);
  const [left, top] = [(video.videoWidth - side) / 2, (video.videoHeight - side) / 2];
  context.drawImage(video, left, top, side, side, 0, 0, SIDE, SIDE);
  const { data } = context.getImageData(0, 0, SIDE, SIDE);
  const grey = new Uint8Array(SIDE * SIDE);
  for (let i = 0; i < grey.length; i++)
    grey[i] = (data[4 * i] + 2 * data[4 * i + 1] + data[4 * i + 2]) >> 2;
  return new Blob([grey]);
}

/**
 * Shows the camera in `video` until it sees a QR code.
 * @param {HTMLVideoElement} video
 * @param {AbortSignal} signal
 * @returns {Promise<string | null>} the code's text, or null if it gives up or `signal` aborts
 */
export async function scan(video, signal) {
  const canvas = el("canvas", { width: SIDE, height: SIDE });
  const context = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  const stream = await openCamera();
  try {
    video.srcObject = stream;
    video.muted = true;
    if (!signal.aborted) await video.play();
    const deadline = performance.now() + GIVE_UP_MS;
    while (!signal.aborted && performance.now() < deadline) {
      if (video.videoWidth && !document.hidden) {
        const options = { signal, patience: PATIENCE_MS };
        const path = `/api/codes/scan?width=${SIDE}`;
        const { text } = await api("POST", path, grab(video, context), options).catch((error) => {
          // A lost picture is no reason to stop: the next may get through.
          if (error instanceof ApiError && [0, 429, 503].includes(error.status)) return {};
          throw error;
        });
        if (text) return text;
      }
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    stream.getTracks().forEach((track) => track.stop());
  }
  return null;
}
