import fc from 'fast-check'
import { expect, test } from 'vitest'
import { mayReach, outlineOf, soundLikeness, soundOf } from './sounds.ts'

const LEAST = 0.62
const reaches = (name, word) => mayReach(outlineOf(soundOf(name), LEAST), word, 0, word.length)

test('the quick test passes a name with its particle, and not another word', () => {
  expect([reaches('halvorsen', '할보르센에게'), reaches('halvorsen', '회사에게')]).toEqual([true, false])
})

test('the quick test passes every word that sounds alike', () => {
  const word = fc.string({ unit: fc.constantFrom(...'할보르센스키린드밀러'), minLength: 1, maxLength: 5 })
  let alike = 0
  fc.assert(
    fc.property(fc.constantFrom('halvorsen', 'miller', 'lind', 'skill', 'bosen'), word, (name, korean) => {
      if (soundLikeness(soundOf(name), soundOf(korean)) < LEAST) return
      alike++
      expect(reaches(name, korean)).toBe(true)
    }),
    { seed: 18, numRuns: 5000 },
  )
  expect(alike).toBeGreaterThan(20)
})
