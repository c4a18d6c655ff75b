import { expect, test } from 'vitest'
import { Cooldown, groupByHealth, shouldRetry } from './retry-policy.ts'

const POLICY = {
  maxRetries: 2,
  maxWaitSeconds: 5,
  maxCooldownSeconds: 600,
  cooldown: { firstSeconds: 30, maxSeconds: 100 },
}

function inCooldown(kind, retryAfterSeconds) {
  const cooldown = new Cooldown(POLICY, () => 1000)
  if (kind) cooldown.start(kind, retryAfterSeconds)
  return cooldown
}

test('a cooldown doubles up to its limit, counts concurrent failures once, and starts over after a success', () => {
  let time = 1000
  const cooldown = new Cooldown(POLICY, () => time)
  const failTwice = () => {
    time = Math.max(time, cooldown.until)
    cooldown.start('down')
    cooldown.start('down')
    return cooldown.secondsLeft
  }
  expect([failTwice(), failTwice(), failTwice()]).toEqual([30, 60, 100])
  cooldown.reset()
  expect(failTwice()).toBe(30)
})

test('a long Retry-After is capped and blocks, and only a short one outlasts a success', () => {
  const [short, long] = [inCooldown('limited', 5), inCooldown('limited', 9999)]
  expect([short.isBlocked, long.isBlocked, long.waitSeconds]).toEqual([false, true, 600])
  for (const cooldown of [short, long]) cooldown.reset()
  expect([short.state, long.state]).toEqual(['limited', 'ready'])
})

test('a retry needs a try left and a short wait', () => {
  const asked = [[1, 5], [2, 5], [0, 6], [0]]
  expect(asked.map((given) => shouldRetry(POLICY, ...given))).toEqual([true, false, false, false])
})

test('candidates are grouped by health, and a lone one is always ready', () => {
  const [limited, down, ready] = ['limited', 'down', undefined].map((kind) => ({ kind, cooldown: inCooldown(kind) }))
  expect(groupByHealth([limited, down, ready])).toEqual({ ready: [ready], down: [down], limited: [limited] })
  expect(groupByHealth([limited]).ready).toEqual([limited])
})
