// The daemon's WebSocket, plain and over TLS, as the `ws` package meets it.
import { decode, encode } from '@msgpack/msgpack';
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';

const HELLO = encode({ type: 'hello', protocol: 1, role: 'admin' });

async function serve(t, ...flags) {
  const daemon = spawn(process.env.ORRERY ?? 'build/orrery', ['serve', 'maze', '--listen', '127.0.0.1:0', ...flags], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  t.after(() => daemon.kill());
  const [line] = await once(daemon.stdout, 'data');
  return { daemon, address: String(line).trim().split(' ').at(-1) };
}

async function dial(url, options) {
  const socket = new WebSocket(url, options);
  const messages = on(socket, 'message');
  const closed = new Promise((resolve) => socket.on('close', resolve));
  await once(socket, 'open');
  async function next(...types) {
    for (;;) {
      const message = decode((await messages.next()).value[0]);
      if (types.includes(message.type)) return message;
    }
  }
  return { socket, next, closed };
}

async function answerToHello(url, options) {
  const { socket, next } = await dial(url, options);
  socket.send(HELLO);
  const answer = await next('welcome', 'error');
  socket.close();
  return answer.code ?? answer.role;
}

test('a hello in fragments, a ping and a close are all answered', { timeout: 60000 }, async (t) => {
  const { socket, next, closed } = await dial(`ws://${(await serve(t)).address}/ws`);
  socket.send(HELLO.subarray(0, 5), { fin: false });
  socket.ping('between');
  assert.equal(String((await once(socket, 'pong'))[0]), 'between');
  socket.send(HELLO.subarray(5));
  assert.equal((await next('welcome')).match, 'maze');
  assert.ok((await next('snapshot')).bodies.length > 0);
  socket.close(1000);
  assert.equal(await closed, 1000);
});

test('a message past the limit gets an error, and then the code for it', { timeout: 60000 }, async (t) => {
  const { socket, next, closed } = await dial(`ws://${(await serve(t)).address}/ws`);
  socket.send(HELLO);
  socket.send(Buffer.alloc(2 << 20));
  assert.equal((await next('error')).code, 'limit');
  assert.equal(await closed, 1009);
});

test('neither another site nor a proxy gets the trust of loopback', { timeout: 60000 }, async (t) => {
  const { address } = await serve(t, '--allow-origin', 'https://game.example');
  const url = `ws://${address}/ws`;
  assert.equal(await answerToHello(url, { origin: `http://${address}` }), 'admin');
  await assert.rejects(dial(url, { origin: 'https://other.example' }), /403/);
  assert.equal(await answerToHello(url, { origin: 'https://game.example' }), 'unauthorized');
  assert.equal(await answerToHello(url, { headers: { 'X-Forwarded-For': '192.0.2.1' } }), 'unauthorized');
  assert.equal(await answerToHello(url, { headers: { Host: 'rebound.example' } }), 'unauthorized');
});

test('SIGHUP brings in a new certificate, and keeps the clients', { timeout: 60000 }, async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'orrery-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const pem = join(folder, 'tls.pem');
  function renew() {
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test';
    const rest = ['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', pem, '-out', pem];
    execFileSync('openssl', [...request.split(' '), ...rest], { stdio: 'ignore' });
    return { ca: readFileSync(pem) };
  }
  const first = renew();
  const { daemon, address } = await serve(t, '--tls-cert', pem);
  const url = `wss://${address}/ws`;
  const { socket, next } = await dial(url, first);
  socket.send(HELLO);
  const second = renew();
  await assert.rejects(dial(url, second), /certificate/);
  daemon.kill('SIGHUP');
  while ((await answerToHello(url, second).catch(() => null)) !== 'admin') await sleep(20);
  socket.send(encode({ type: 'ping', seq: 7 }));
  assert.equal((await next('ack')).seq, 7);
  socket.close();
});
