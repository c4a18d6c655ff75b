import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:https'
import { join } from 'node:path'
import { atEnd } from '../kit/at-end.ts'
import { scratch } from '../kit/scratch.ts'

/** Makes a key and its certificate with OpenSSL, and gives their files. */
function certify(name, ...flags) {
  const folder = scratch()
  const [keyFile, file] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')]
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', keyFile]
  execFileSync('openssl', ['req', '-x509', ...key, '-subj', `/CN=${name}`, '-out', file, ...flags], { stdio: 'pipe' })
  return { keyFile, file }
}

/** A new root. Its `file` goes in `NODE_EXTRA_CA_CERTS`. */
export const certificateAuthority = () => certify(`Test authority ${crypto.randomUUID()}`)

/**
 * An HTTPS site on an address of this machine, for the length of one test. `pages` maps a path to its HTML, or to a
 * function that writes the response. Gives `{ url, paths, connections }`, where `paths` are those that were asked for.
 */
export async function tlsSite(address, authority, pages) {
  const extensions = ['-addext', `subjectAltName=IP:${address}`, '-addext', 'basicConstraints=CA:FALSE']
  const { keyFile, file } = certify(address, '-CA', authority.file, '-CAkey', authority.keyFile, ...extensions)
  const site = { url: '', paths: [], connections: 0 }
  const server = createServer({ key: readFileSync(keyFile), cert: readFileSync(file) }, ({ url }, response) => {
    site.paths.push(url)
    const page = pages[url]
    if (typeof page === 'function') return page(response)
    response.writeHead(page ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' }).end(page ?? 'Not found')
  })
  server.on('connection', () => site.connections++)
  await once(server.listen(0, address), 'listening')
  atEnd(() => server.close().closeAllConnections())
  site.url = `https://${address}:${server.address().port}`
  return site
}
