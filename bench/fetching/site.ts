// Serves /SHAPE/BYTES on loopback, and tells its parent where.
import { createServer } from 'node:http'
import { gzipSync } from 'node:zlib'
import { pdfOf } from '../../test/kit/pdf.ts'

/** `piece(index)`, as many times as fill `bytes`. */
function fill(bytes, piece) {
  return Array.from({ length: Math.ceil(bytes / Buffer.byteLength(piece(5000))) }, (_, index) => piece(index))
}

const sentence = (index) => `Report ${index} finds that the river rose in spring, and fell again before the harvest.`
const hangul = (index) => `${index}번 보고서에 따르면 강물은 봄에 불어났다가 추수 전에 다시 줄어들었다.`
const html = (body) => `<!doctype html><title>Rivers</title><article><h1>Rivers</h1>${body}</article>`
const prose = (bytes, text) =>
  html(
    fill(bytes, (index) => `<p class="text">${text(index)} <a href="/${index}">More</a> ${text(-index)}</p>`).join(''),
  )

const SHAPES = {
  article: (bytes) => ['text/html', prose(bytes, sentence)],
  korean: (bytes) => ['text/html', prose(bytes, hangul)],
  'korean-gzip': (bytes) => ['text/html', gzipSync(prose(bytes, hangul)), { 'content-encoding': 'gzip' }],
  table(bytes) {
    const rows = fill(bytes, (index) => `<tr><td>${index}</td><td>River ${index}</td><td>${index * 7} m</td></tr>`)
    return ['text/html', html(`<table><tr><th>No.</th><th>Name</th><th>Depth</th></tr>${rows.join('')}</table>`)]
  },
  nested: (bytes) => ['text/html', html(fill(bytes, (index) => `<div><blockquote>${sentence(index)}`).join(''))],
  json: (bytes) => ['application/json', `[${fill(bytes, (index) => JSON.stringify({ index, text: hangul(index) }))}]`],
  pdf: (bytes) => ['application/pdf', pdfOf(fill(bytes, (index) => `${sentence(index)}\n`.repeat(50)))],
}

let latest = { path: '', reply: [] }
const server = createServer((request, response) => {
  const path = request.url.split('?')[0]
  const [, shape, bytes] = path.split('/')
  if (!SHAPES[shape]) return response.writeHead(404).end()
  if (latest.path !== path) latest = { path, reply: SHAPES[shape](Number(bytes)) }
  const [type, body, headers] = latest.reply
  response.writeHead(200, { 'content-type': type, ...headers }).end(body)
})
server.listen(0, '127.0.0.1', () => process.send({ origin: `http://127.0.0.1:${server.address().port}` }))
