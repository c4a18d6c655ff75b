import { expect, onTestFinished, test, vi } from 'vitest'
import { bestArrivals } from './best-arrivals.ts'

const never = new Promise(() => {})
const after = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value))
const failsAfter = (ms) => after(ms).then(() => Promise.reject(new Error('refused')))

test.each([
  ['the best are in', () => [after(30, 'a'), after(10, 'b'), never], ['a', 'b'], 30],
  ['one fails', () => [failsAfter(5), after(10, 'b'), after(20, 'c'), never], [undefined, 'b', 'c'], 20],
  ['a better one comes within the grace', () => [after(10, 'a'), after(90, 'b'), after(20, 'c')], ['a', 'b'], 90],
  ['a better one hangs', () => [after(10, 'a'), never, after(20, 'c')], ['a', undefined, 'c'], 120],
  ['the top one is slow', () => [after(250, 'a'), after(10, 'b'), after(20, 'c')], ['a', 'b'], 250],
  ['the top one hangs', () => [never, after(10, 'b'), after(20, 'c')], [undefined, 'b', 'c'], 300],
  ['too few are in', () => [after(900, 'a'), after(10, 'b'), failsAfter(5)], ['a', 'b'], 900],
  ['two are the same', () => [after(1, 'a'), after(1, 'a'), after(500, 'c')], ['a', 'a', 'c'], 500],
  ['all fail', () => [failsAfter(5), after(7)], [undefined, undefined], 7],
  ['there are none', () => [], [], 0],
])('two are wanted, and %s', async (_, start, values, ms) => {
  vi.useFakeTimers({ now: 0 })
  onTestFinished(() => vi.useRealTimers())
  const arrivals = bestArrivals(start(), { wanted: 2, graceMs: 100, firstMs: 300, keyOf: String })
  const outcome = arrivals.then((values) => ({ values, ms: Date.now() }))
  await vi.runAllTimersAsync()
  expect(await outcome).toEqual({ values, ms })
})
