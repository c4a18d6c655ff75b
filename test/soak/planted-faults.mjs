// Loaded into the gateway's process, to show that the soak's checks can fail: it plants one fault of each kind.
import { spawn } from 'node:child_process'
import { ServerResponse } from 'node:http'
import { connect } from 'node:net'

const kept = []
const FAULTS = [
  (text) =>
    text.replace(/zq[a-p]+zq[a-j]+zq/, (mark) => mark.replace(/.zq$/, (end) => `${end[0] === 'a' ? 'b' : 'a'}zq`)),
  (text) => text.replace('so it ends', '          '),
  (text) => text.replace('{"', '{ '),
]
/** Each keeps the reply's length. */
const spoilFeatures = (text) =>
  text
    .replace('and ends here', 'and ends     ')
    .replace('"match":"found"', '"match":"none" ')
    .replace('Ledger fixed', 'Ledger extra')
let replies = 0

const { end, writeHead } = ServerResponse.prototype
ServerResponse.prototype.writeHead = function (status, ...rest) {
  return writeHead.call(this, this.req.url === '/v1/models' ? 200 : status, ...rest)
}
ServerResponse.prototype.end = function (text, ...rest) {
  if (typeof text !== 'string' || this.statusCode !== 200) return end.call(this, text, ...rest)
  if (this.req.url === '/v1/usage') {
    return end.call(
      this,
      text.replace(/"searches":\d+/g, (count) => count.replace(/\d/g, '9')),
    )
  }
  kept.push(Buffer.alloc(2 ** 18))
  if (++replies === 5) {
    kept.push(
      connect(this.socket.localPort, '127.0.0.1')
        .unref()
        .on('error', () => {}),
    )
    for (let left = 8; left > 0; left--) spawn('cat', { stdio: ['pipe', 'ignore', 'ignore'] }).unref()
    console.log(JSON.stringify({ stack: [], key: this.req.headers.authorization }))
    console.error('A planted warning.')
  }
  if (replies % 20 === 0) return this.destroy()
  return end.call(this, FAULTS[replies % FAULTS.length](spoilFeatures(text)), ...rest)
}
