import { expect, test } from 'vitest'
import { compoundFileOf } from '../../../../test/kit/office-files.ts'
import { openCompoundFile } from './compound-file.ts'

function changed(change) {
  const bytes = compoundFileOf({ 'folder/small': 'text', large: Buffer.alloc(5000) })
  const offsetOf = (sector) => (sector + 1) * 512
  const entryOf = (name) => bytes.indexOf(name, 0, 'utf16le')
  const indexOf = (name) => (entryOf(name) - offsetOf(bytes.readInt32LE(48))) / 128
  change({
    setChild: (name, child) => bytes.writeInt32LE(child ? indexOf(child) : -1, entryOf(name) + 76),
    setNext: (sector, next) => bytes.writeInt32LE(next, offsetOf(bytes.readInt32LE(76)) + 4 * sector),
    start: bytes.readInt32LE(entryOf('large') + 116),
  })
  return bytes
}

test('a sound file passes', () => {
  expect(() => openCompoundFile(changed(() => {}))).not.toThrow()
})

test.each([
  ['a stream that returns to its start', ({ setNext, start }) => setNext(start + 2, start), 'cycle'],
  ['a folder inside its own stream', ({ setChild }) => setChild('small', 'folder'), 'two parents'],
])('%s is refused', (_, change, cause) => {
  expect(() => openCompoundFile(changed(change))).toThrow(cause)
})
