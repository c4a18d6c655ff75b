import { expect, test } from 'vitest'
import { localDate } from './local-date.ts'

test('the date turns at midnight in the zone', () => {
  expect(localDate(new Date('2026-12-31T14:59:59.999Z'), 'Asia/Seoul')).toBe('2026-12-31')
  expect(localDate(new Date('2026-12-31T15:00:00.000Z'), 'Asia/Seoul')).toBe('2027-01-01')
  expect(localDate(new Date('2026-12-31T15:00:00.000Z'), 'America/New_York')).toBe('2026-12-31')
})

test("with no zone it is the machine's date", () => {
  expect(localDate(new Date(2027, 0, 1, 0, 0, 1))).toBe('2027-01-01')
  expect(localDate(new Date(2027, 0, 1, 23, 59, 59))).toBe('2027-01-01')
})

test('an unknown zone fails by name', () => {
  expect(() => localDate(new Date(), 'Mars/Olympus')).toThrow(/Mars\/Olympus/)
})
