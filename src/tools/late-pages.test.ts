import { expect, test } from 'vitest'
import { deferred } from '../../test/kit/scripts.ts'
import { createLatePages, MAX_LATE_PAGES } from './late-pages.ts'

test('late pages are bounded, and one that ends makes room', async () => {
  const latePages = createLatePages()
  const pending = (count) => new Set(Array.from({ length: count }, () => deferred().opened))
  const first = deferred()
  expect(latePages.admit(new Set([first.opened, ...pending(MAX_LATE_PAGES - 1)]))).toBe(true)
  expect(latePages.admit(pending(1))).toBe(false)
  first.open()
  await first.opened
  expect(latePages.admit(pending(1))).toBe(true)
})
