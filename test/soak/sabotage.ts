import { setTimeout as sleep } from 'node:timers/promises'

const JUNK = [
  'data: {"id":"cut","choices":[{"index":0,"delta":{}\n\n',
  'event: content_block_delta\ndata: {"type":"content_block_delta","delta":{"text":"cu\n\n',
  'event: response.output_text.delta\ndata: {"type":"response.output_text.delta",}\n\n',
  'data: <html><h1>502 Bad Gateway</h1></html>\n\n',
  'event: error\ndata: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}\n\n',
]

const someOf = (bytes, dice) => bytes.subarray(0, dice.below(bytes.length))
const firstOf = (frames, dice) => Buffer.concat(frames.slice(0, dice.below(frames.length)))
const asJson = { 'content-type': 'application/json' }

/** Each gets the response, the correct reply as `{ head(), frames, whole }`, and a random generator. */
const FAULTS = {
  refuses: (response, _, dice) =>
    response.writeHead(dice.pick([400, 500, 502, 503]), asJson).end('{"error":{"message":"The stand-in refuses."}}'),
  limits: (response) => response.writeHead(429, { ...asJson, 'retry-after-ms': 20 }).end('{}'),
  'stalls before the head': () => {},
  'stalls in the body': (response, { head, whole }, dice) => head() && response.write(someOf(whole, dice)),
  'resets before the head': (response) => response.socket?.resetAndDestroy(),
  'resets in the body': (response, { head, whole }, dice) =>
    head().write(someOf(whole, dice), () => response.socket?.resetAndDestroy()),
  'ends inside a frame': (_, { head, whole }, dice) => head().end(someOf(whole, dice)),
  'ends between frames': (_, { head, frames }, dice) => head().end(firstOf(frames, dice)),
  'speaks no HTTP': (response, _, dice) => response.socket?.end(dice.bytes(200)),
  'sends noise': (_, { head }, dice) => head().end(dice.bytes(2000)),
  'sends a broken frame': (_, { head, frames, whole }, dice) => {
    const first = firstOf(frames, dice)
    head().end(Buffer.concat([first, Buffer.from(dice.pick(JUNK)), whole.subarray(first.length)]))
  },
  'sends a false encoding': (response, { whole }) =>
    response.writeHead(200, { 'content-type': 'text/html', 'content-encoding': 'gzip' }).end(whole.subarray(0, 10)),
}

async function dribble(response, whole, dice) {
  for (let rest = whole; rest.length > 0 && !response.destroyed; await sleep(1)) {
    const size = 1 + dice.below(whole.length / 4)
    response.write(rest.subarray(0, size))
    rest = rest.subarray(size)
  }
  response.end()
}

/** Buffers a mock server's reply. At its end, restores the response's methods and calls `send(reply)`. */
export function holdReply(response, send) {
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
export function sabotage(response, dice, share) {
  if (dice.chance(share)) {
    const fault = dice.pick(Object.keys(FAULTS))
    holdReply(response, (reply) => FAULTS[fault](response, reply, dice))
    return fault
  }
  if (dice.chance(share)) holdReply(response, ({ head, whole }) => dribble(head(), whole, dice))
  return undefined
}
