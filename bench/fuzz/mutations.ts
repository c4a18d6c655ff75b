import AdmZip from 'adm-zip'
import { openCompoundFile } from '../../src/retrieval/readers/containers/compound-file.ts'
import { compoundFileOf, zipOf } from '../../test/kit/office-files.ts'

const INTEGERS = [0, 1, 2, 0x7f, 0xff, 0xfff, 0x7fff, 0xffff, 0xffffff, 0x7fffffff, 0xfffffff8, 0xfffffffe, 0xffffffff]
const NUMBERS = ['0', '-1', '0.00001', '65535', '1048576', '999999999', '-999999999', '4294967296', '1e308', 'NaN', '']
const WORDS = [
  '',
  '__proto__',
  'constructor',
  'null',
  '$0',
  '%',
  '&#xD800;',
  '&#99999999;',
  'http://[',
  '../..',
  'XFD1048576',
]
const TOKENS = [/<[^<>]+>/g, /<([\w:]+)\b[^<>]*>[^<>]*<\/\1>/g, /\\[a-z]+-?\d*|[{}[\]",]/g, /^.+\n/gm]

const replacing = (patterns, change) => (bytes, random) => {
  const text = bytes.toString('latin1')
  const found = random.pick([...text.matchAll(random.pick(patterns))])
  if (!found) return bytes
  const { 0: token, index } = found
  return Buffer.from(text.slice(0, index) + change(token, random) + text.slice(index + token.length), 'latin1')
}

/** Most of a binary file is padding, so a place near a byte that is set is preferred. */
function placeIn(bytes, random) {
  const places = Array.from({ length: 8 }, () => random.below(bytes.length))
  return places.find((at) => bytes[at]) ?? places[0]
}

const overwriting = (patchOf) => (bytes, random) => {
  const copy = Buffer.from(bytes)
  patchOf(bytes, random).copy(copy, placeIn(bytes, random) & ~random.pick([0, 1, 3]))
  return copy
}
const integer = overwriting((_, random) =>
  Buffer.from(Uint32Array.of(random.pick(INTEGERS)).buffer, 0, random.pick([1, 2, 4])),
)
const noise = overwriting((_, random) => random.bytes(1 + random.below(2)))
const splice = overwriting((bytes, random) => bytes.subarray(placeIn(bytes, random)).subarray(0, 1 + random.below(32)))
const cut = (bytes, random) => bytes.subarray(0, random.below(bytes.length))
const number = replacing([/-?\d+/g, /(?<==")\d+(?=")/g], (_, random) => random.pick(NUMBERS))
const word = replacing([/(?<=[=:]")[^"]*(?=")/g, /(?<=>)[^<>]+(?=<)/g], (_, random) => random.pick(WORDS))
const drop = replacing(TOKENS, () => '')
const repeat = replacing(TOKENS, (token, random) => token.slice(0, 200).repeat(random.pick([2, 50, 5000])))
const nest = replacing([/<([\w:]+)\b[^<>]*>[^<>]*<\/\1>/g], (element, random) => {
  const [, open, text, close] = /^(<[^>]+>)([^<]*)(.+)$/s.exec(element)
  const depth = random.pick([2, 100, 5000])
  return open.repeat(depth) + text + close.repeat(depth)
})

const several = (mutations, most) => (bytes, random) =>
  Array.from({ length: 1 + random.below(most) }).reduce((last) => random.pick(mutations)(last, random), bytes)

export const mutateBytes = several([...Array(12).fill(integer), noise, noise, noise, splice, splice, cut], 8)
export const mutateText = several([number, number, number, number, word, word, drop, repeat, nest, noise], 4)

/** Changes one part and packs the file again, so that its checksums hold. One time in five, the container is changed. */
const mutatingParts = (unpack, pack, mutatePart) => (bytes, random) => {
  if (random.chance(0.2)) return mutateBytes(bytes, random)
  const parts = unpack(bytes).filter(([, content]) => content.length > 0)
  const [first, second] = [random.pick(parts), random.pick(parts)]
  const [name, content] = first[1].length > second[1].length ? first : second
  return pack({ ...Object.fromEntries(parts), [name]: mutatePart(content, random) })
}

function zipParts(bytes) {
  const entries = new AdmZip(bytes).getEntries().filter(({ entryName }) => !/\.png$|settings|\.rdf$/.test(entryName))
  return entries.map((entry) => [entry.entryName, entry.getData()])
}

function streams(bytes) {
  const file = openCompoundFile(bytes)
  return file.names.filter((name) => /^[\w /]*\w$/.test(name)).map((name) => [name, file.read(name)])
}

export const mutateZip = mutatingParts(zipParts, zipOf, mutateText)
export const mutateCompoundFile = mutatingParts(streams, compoundFileOf, mutateBytes)
