import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { promisify } from 'node:util'

const binary = join(import.meta.dirname, '../../bin/hongyan')

export interface Hongyan {
  /** The link that it printed: the first run's, or the demo's. */
  link: string
  origin: string
  /** Runs a command on its data. */
  run: (...command: string[]) => Promise<unknown>
  /** Stops it, lets its data folder be changed, and starts it at the same address. */
  restart: (meanwhile: (data: string) => Promise<unknown>) => Promise<void>
  stop: () => Promise<void>
}

/** Runs the built binary until it has printed something, and returns that. */
async function launch(command: string[], awaited: RegExp) {
  const child = spawn(binary, command)
  const exited = once(child, 'exit')
  let output = ''
  const printed = await new Promise<string>((resolve, reject) => {
    const read = (chunk: Buffer) => {
      output += chunk.toString()
      const found = awaited.exec(output)?.[1]
      if (found) resolve(found)
    }
    child.stdout.on('data', read)
    child.stderr.on('data', read)
    exited.then(() => reject(new Error(`Hongyan did not start:\n${output}`)), reject)
  })
  const end = async () => {
    child.kill()
    await exited
  }
  return { printed, end }
}

/** Runs the built binary on a new data folder and a free port. */
export async function startHongyan(...command: string[]): Promise<Hongyan> {
  const data = await mkdtemp(join(tmpdir(), 'hongyan-console-'))
  let running = await launch([...command, '--data', data, '--listen', '127.0.0.1:0'], /(http:\S+\/welcome#\S+)\s/)
  const { origin, host } = new URL(running.printed)
  return {
    link: running.printed,
    origin,
    run: (...other) => promisify(execFile)(binary, [...other, '--data', data]),
    restart: async (meanwhile) => {
      await running.end()
      await meanwhile(data)
      running = await launch([...command, '--data', data, '--listen', host], /"(serving)"/)
    },
    stop: async () => {
      await running.end()
      await rm(data, { recursive: true })
    },
  }
}

interface Sent {
  id: string
  to: string
  text: string
}

export interface Gateway {
  url: string
  received: Sent[]
  /** The types of the events that were posted to it as a webhook. */
  events: string[]
  /** Posts a receipt for everything received. */
  deliver: (callbackUrl: string) => Promise<Response>
  stop: () => void
}

/** Runs an HTTP gateway on loopback that accepts every message and event. */
export async function startGateway(): Promise<Gateway> {
  const received: Sent[] = []
  const events: string[] = []
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      const { messages = [], type } = body as { messages?: Sent[]; type?: string }
      if (type) events.push(type)
      received.push(...messages)
      response.end(JSON.stringify({ results: messages.map(({ id }) => ({ id, status: 'accepted' })) }))
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/send`,
    received,
    events,
    deliver: (callbackUrl) =>
      fetch(callbackUrl, {
        method: 'POST',
        headers: { 'Content-Type': 'application/json' },
        body: JSON.stringify({ receipts: received.map(({ id }) => ({ id, status: 'delivered' })) }),
      }),
    stop: () => void server.close().closeAllConnections(),
  }
}

export interface ChatApp {
  endpoint: string
  /** All that a member has been sent. */
  textTo: (member: string) => string
  stop: () => void
}

/** Runs the API of a WeCom app on loopback. */
export async function startChatApp(): Promise<ChatApp> {
  const received: { touser: string; text: { content: string } }[] = []
  const server = createServer((request, response) => {
    const answer = () => response.end(JSON.stringify({ errcode: 0, access_token: 'token', expires_in: 7200 }))
    if (request.method === 'GET') return void answer()
    void json(request).then((message) => {
      received.push(message as (typeof received)[number])
      answer()
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    textTo: (member) => received.flatMap(({ touser, text }) => (touser === member ? [text.content] : [])).join('\n'),
    stop: () => void server.close().closeAllConnections(),
  }
}
