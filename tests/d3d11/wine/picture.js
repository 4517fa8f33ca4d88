// Reading a PNG of 8-bit RGB, and comparing two.
import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";

const CHANNELS = 3;

function paeth(left, up, corner) {
  const misses = [left, up, corner].map((value) => Math.abs(left + up - corner - value));
  return [left, up, corner][misses.indexOf(Math.min(...misses))];
}
const FILTERS = [() => 0, (left) => left, (left, up) => up, (left, up) => (left + up) >> 1, paeth];

export function readPicture(path) {
  const file = readFileSync(path);
  const [width, height] = [file.readUInt32BE(16), file.readUInt32BE(20)];
  const pieces = [];
  for (let at = 8; at < file.length; at += 12 + file.readUInt32BE(at))
    if (file.toString("latin1", at + 4, at + 8) === "IDAT")
      pieces.push(file.subarray(at + 8, at + 8 + file.readUInt32BE(at)));
  const data = inflateSync(Buffer.concat(pieces));
  const row = 1 + width * CHANNELS;
  const byte = (y, i) => (y < 0 || i < 0 ? 0 : data[y * row + 1 + i]);
  for (let y = 0; y < height; y++)
    for (let i = 0; i < row - 1; i++)
      data[y * row + 1 + i] += FILTERS[data[y * row]](byte(y, i - CHANNELS), byte(y - 1, i), byte(y - 1, i - CHANNELS));
  return { width, height, texel: (x, y) => [0, 1, 2].map((channel) => byte(y, x * CHANNELS + channel)) };
}

export const difference = (a, b) => Math.max(...a.map((value, channel) => Math.abs(value - b[channel])));

// The share of pixels that are within 2/255 in every channel.
export function agreement(a, b) {
  let alike = 0;
  for (let y = 0; y < a.height; y++) for (let x = 0; x < a.width; x++)
    alike += difference(a.texel(x, y), b.texel(x, y)) <= 2;
  return alike / (a.width * a.height);
}
