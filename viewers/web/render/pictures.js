// Decodes a map's image as it is stored, which takes some persuading of a browser.

/** @typedef {{bitmap: ImageBitmap, translucent: boolean}} Picture */

/** @type {ImageBitmapOptions} */
const AS_STORED = { premultiplyAlpha: "none", colorSpaceConversion: "none" };
const JPEG = { MARK: 0xff, EXIF: 0xe1, SCAN: 0xda };
const PNG_EXIF = 0x65584966;
/** An image is looked through in strips, since a phone has no canvas as large as the largest. */
const STRIP_ROWS = 256;

/** @param {Uint8Array} bytes */
const isJpeg = (bytes) => bytes[0] === JPEG.MARK;

/**
 * Browsers turn an image as its EXIF data says, and have no option against that.
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
function withoutExif(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const kept = [];
  let from = 0;
  for (let at = isJpeg(bytes) ? 2 : 8, size; at + 8 <= bytes.length; at += size) {
    if (isJpeg(bytes) && (bytes[at] !== JPEG.MARK || bytes[at + 1] === JPEG.SCAN)) break;
    size = isJpeg(bytes) ? 2 + view.getUint16(at + 2) : 12 + view.getUint32(at);
    if (isJpeg(bytes) ? bytes[at + 1] !== JPEG.EXIF : view.getUint32(at + 4) !== PNG_EXIF) continue;
    kept.push(bytes.subarray(from, at));
    from = at + size;
  }
  return new Blob([...kept, bytes.subarray(from)]);
}

/** @param {ImageBitmap} bitmap */
function hasTranslucency(bitmap) {
  const { width, height } = bitmap;
  const canvas = Object.assign(document.createElement("canvas"), { width, height: STRIP_ROWS });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  context.globalCompositeOperation = "copy";
  for (let top = 0; top < height; top += STRIP_ROWS) {
    context.drawImage(bitmap, 0, -top);
    const { data } = context.getImageData(0, 0, width, Math.min(STRIP_ROWS, height - top));
    for (let alpha = 3; alpha < data.length; alpha += 4) if (data[alpha] < 255) return true;
  }
  return false;
}

/**
 * @param {Uint8Array<ArrayBuffer>} bytes of a PNG or a JPEG
 * @param {number} longestSide of a texture on this device, to which a larger image is shrunk. It may be only 2,048.
 * @returns {Promise<Picture>}
 */
export async function decodePicture(bytes, longestSide) {
  const whole = await createImageBitmap(withoutExif(bytes), AS_STORED);
  const translucent = !isJpeg(bytes) && hasTranslucency(whole);
  if (Math.max(whole.width, whole.height) <= longestSide) return { bitmap: whole, translucent };
  const [resizeWidth, resizeHeight] = [whole.width, whole.height].map((side) => Math.min(side, longestSide));
  const bitmap = await createImageBitmap(whole, { ...AS_STORED, resizeWidth, resizeHeight, resizeQuality: "medium" });
  whole.close();
  return { bitmap, translucent };
}
