import { expect, test } from 'vitest'
import { addressSpaceOf, isPublicAddress } from './address-guard.ts'
import { allowHostFault, allowHostMatcher, bareHost } from './allow-hosts.ts'
import { MAX_URL_LENGTH, pageUrl } from './page-url.ts'

const nothing = allowHostMatcher([])

test.each([
  ...['127.0.0.1', '0.0.0.0', '10.1.2.3', '172.16.0.1', '192.168.1.1', '169.254.169.254', '100.100.100.200'],
  ...['198.18.0.1', '192.0.0.192', '224.0.0.1', '255.255.255.255', '::', '::1', '::7f00:1', '::ffff:10.0.0.1'],
  ...['fe80::1%eth0', 'fd00:ec2::254', 'ff02::1', '4000::1', '2002:7f00:1::', '2001::1', '64:ff9b::7f00:1'],
])('%s is not public', (address) => {
  expect(isPublicAddress(address)).toBe(false)
})

test.each(['93.184.216.34', '172.32.0.1', '2606:4700::1', '::ffff:5db8:d822', '64:ff9b::5db8:d822'])(
  '%s is public',
  (address) => {
    expect(isPublicAddress(address)).toBe(true)
  },
)

test.each(['2130706433', '0x7f.1', '017700000001', '127.1', '0', '[::ffff:127.0.0.1]', '127.0.0.1.', '①②⑦.0.0.1'])(
  'the host %s is judged as the address that it spells',
  (spelling) => {
    const host = bareHost(pageUrl(`http://${spelling}/`).hostname)
    expect(() => addressSpaceOf(host, 80, [host], nothing)).toThrow(/is not a public address.*fetch\.allow_hosts/)
  },
)

test('one private address among public ones refuses the name', () => {
  expect(() => addressSpaceOf('a.example', 443, ['93.184.216.34', '10.0.0.1'], nothing)).toThrow(
    /resolves to 10\.0\.0\.1/,
  )
  expect(addressSpaceOf('a.example', 443, ['93.184.216.34', '10.0.0.1'], allowHostMatcher(['10.0.0.0/8']))).toBe(
    'private',
  )
  expect(addressSpaceOf('a.example', 443, ['93.184.216.34'], allowHostMatcher(['10.0.0.0/8']))).toBe('public')
})

test('a listed name is private even on a public address', () => {
  expect(addressSpaceOf('wiki.example', 443, ['93.184.216.34'], allowHostMatcher(['wiki.example']))).toBe('private')
})

test('a name that only a proxy can resolve is judged by its form', () => {
  expect(addressSpaceOf('news.example', 80, [], nothing)).toBe('public')
  for (const name of ['wiki', 'localhost', 'a.localhost', 'wiki.internal', 'printer.local']) {
    expect(() => addressSpaceOf(name, 80, [], nothing)).toThrow(/intranet name/)
  }
})

test.each([
  ['Wiki.Internal.', 'wiki.internal', 8080, true],
  ['wiki.internal', 'a.wiki.internal', 80, false],
  ['wiki.internal:80', 'wiki.internal', 80, true],
  ['wiki.internal:80', 'wiki.internal', 443, false],
  ['위키.internal', new URL('http://위키.internal').hostname, 80, true],
  [' 127.0.0.1:8080 ', '::ffff:7f00:1', 8080, true],
  ['127.0.0.1', '127.0.0.2', 80, false],
  ['::1', '::1', 1, true],
  ['[::1]:81', '::1', 80, false],
  ['10.0.0.0/8', '10.200.0.1', 443, true],
  ['10.0.0.0/8', 'fd00::1', 443, false],
  ['fd00::/8', 'fd00::1', 443, true],
  ['fd00::/8', 'wiki.internal', 443, false],
])('the entry %j on %s port %i matches: %s', (entry, host, port, expected) => {
  expect(allowHostFault(entry)).toBeUndefined()
  expect(allowHostMatcher([entry])(host, port)).toBe(expected)
})

test.each([
  ['http://wiki.internal', /scheme/],
  ['*.internal', /wildcard/],
  ['.internal', /wildcard/],
  ...['', 'wiki/page', '10.0.0.0/33', '10/8', 'a:0', 'a:65536', 'a b', 'a,b', 'u@a', '300.1.1.1'].map((entry) => [
    entry,
    /is not a name/,
  ]),
])('the entry %j is refused', (entry, reason) => {
  expect(allowHostFault(entry)).toMatch(reason)
})

test('a URL is taken as typed, without its fragment', () => {
  expect(pageUrl(' example.com/한?q#part\n').href).toBe('https://example.com/%ED%95%9C?q')
  expect(pageUrl('HTTP://Example.com:80').href).toBe('http://example.com/')
})

test.each([
  ['file:///etc/hosts', 'invalid_url'],
  ['data:text/html,hi', 'invalid_url'],
  ['https://user:secret@example.com/', 'invalid_url'],
  ['what is the weather', 'invalid_url'],
  ['', 'invalid_url'],
  ['https://example.com/'.padEnd(MAX_URL_LENGTH + 1, 'a'), 'url_too_long'],
])('bad URL %# is refused', (url, code) => {
  expect(() => pageUrl(url)).toThrow(expect.objectContaining({ code, message: expect.not.stringContaining('secret') }))
})
