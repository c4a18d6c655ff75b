import Libsql from 'libsql'
import { expect, test } from 'vitest'
import { signsOf, toHex } from './quantize.ts'
import { createSignIndex } from './sign-index.ts'

test('the nearest signs are those that a plain count of differing signs ranks first', () => {
  let seed = 7
  const random = () => {
    seed = (seed * 48271) % 2147483647
    return seed / 2147483647 - 0.5
  }
  const [query, ...vectors] = Array.from({ length: 5001 }, () => Float32Array.from({ length: 70 }, random))
  const db = new Libsql(':memory:')
  db.exec('CREATE TABLE vectors (id INTEGER PRIMARY KEY, signs BLOB)')
  const insert = db.prepare('INSERT INTO vectors (signs) VALUES (unhex(?))')
  for (const vector of vectors) insert.run(toHex(signsOf(vector)))
  const index = createSignIndex()
  expect([index.load(db, '', 5000), index.load(db, '', 5000)]).toEqual([true, false])

  const distances = vectors.map((vector) => vector.filter((value, at) => value > 0 !== query[at] > 0).length)
  const found = index.nearest(signsOf(query), 50).map((id) => distances[id - 1])
  expect(found).toEqual(distances.sort((a, b) => a - b).slice(0, 50))
})
