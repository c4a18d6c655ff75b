import { setTimeout as sleep } from 'node:timers/promises'

const JUNK = [
  'data: {"id":"cut","choices":[{"index":0,"delta":{}\n\n',
  'event: content_block_delta\ndata: {"type":"content_block_delta","delta":{"text":"cu\n\n',
  'event: response.output_text.delta\ndata: {"type":"response.output_text.delta",}\n\n',
  'data: <html><h1>502 Bad Gateway</h1></html>\n\n',
  'event: error\ndata: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}\n\n',
]

const someOf = (bytes, random) => bytes.subarray(0, random.below(bytes.length))
const firstOf = (frames, random) => Buffer.concat(frames.slice(0, random.below(frames.length)))
const asJson = { 'content-type': 'application/json' }

/** Each gets the response, the correct reply as `{ head(), frames, whole }`, and a random generator. */
const FAULTS = {
  refuses: (response, _, random) =>
    response.writeHead(random.pick([400, 500, 502, 503]), asJson).end('{"error":{"message":"The stand-in refuses."}}'),
  limits: (response) => response.writeHead(429, { ...asJson, 'retry-after-ms': 20 }).end('{}'),
  'stalls before the head': () => {},
  'stalls in the body': (response, { head, whole }, random) => head() && response.write(someOf(whole, random)),
  'resets before the head': (response) => response.socket?.resetAndDestroy(),
  'resets in the body': (response, { head, whole }, random) =>
    head().write(someOf(whole, random), () => response.socket?.resetAndDestroy()),
  'ends inside a frame': (_, { head, whole }, random) => head().end(someOf(whole, random)),
  'ends between frames': (_, { head, frames }, random) => head().end(firstOf(frames, random)),
  'speaks no HTTP': (response, _, random) => response.socket?.end(random.bytes(200)),
  'sends noise': (_, { head }, random) => head().end(random.bytes(2000)),
  'sends a broken frame': (_, { head, frames, whole }, random) => {
    const first = firstOf(frames, random)
    head().end(Buffer.concat([first, Buffer.from(random.pick(JUNK)), whole.subarray(first.length)]))
  },
  'sends a false encoding': (response, { whole }) =>
    response.writeHead(200, { 'content-type': 'text/html', 'content-encoding': 'gzip' }).end(whole.subarray(0, 10)),
}

async function writeSlowly(response, whole, random) {
  for (let rest = whole; rest.length > 0 && !response.destroyed; await sleep(1)) {
    const size = 1 + random.below(whole.length / 4)
    response.write(rest.subarray(0, size))
    rest = rest.subarray(size)
  }
  response.end()
}

/** Buffers a mock server's reply. At its end, restores the response's methods and calls `send(reply)`. */
export function bufferReply(response, send) {
  const frames = []
  let head = []
  Object.assign(response, {
    writeHead(...args) {
      head = args
      return response
    },
    write: (frame) => frames.push(Buffer.from(frame)),
    end(frame) {
      if (frame) frames.push(Buffer.from(frame))
      for (const method of ['writeHead', 'write', 'end']) delete response[method]
      send({ head: () => response.writeHead(...head), frames, whole: Buffer.concat(frames) })
    },
  })
}

/** Breaks a `share` of replies, and sends as many again in small pieces. Gives the fault's name, if there is one. */
export function injectFault(response, random, share) {
  if (random.chance(share)) {
    const fault = random.pick(Object.keys(FAULTS))
    bufferReply(response, (reply) => FAULTS[fault](response, reply, random))
    return fault
  }
  if (random.chance(share)) bufferReply(response, ({ head, whole }) => writeSlowly(head(), whole, random))
  return undefined
}
