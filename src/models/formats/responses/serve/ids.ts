import { randomId } from '../../../../runtime/ids.ts'

/*
 * An item's id contains its response's id, so one record serves both. After the prefix, `dn` marks a response that
 * may be stored, and `ds` one whose state is only in its seals and is never looked up.
 */
const OURS = /^[a-z]+_(d[ns][0-9a-f]{24})/
const INPUT = /^in_(.+)_(\d+)$/

export const mintResponseId = (sealed: boolean) => `resp_${sealed ? 'ds' : 'dn'}${randomId()}`

export function outputItemId(prefix: string, responseId: string, index: number): string {
  return `${prefix}${responseId.slice('resp'.length)}${index.toString(16).padStart(4, '0')}`
}

export const inputItemId = (responseId: string, index: number) => `in_${responseId}_${index}`

export const isOurs = (id: unknown): id is string => typeof id === 'string' && OURS.test(id)

export function responseIdOf(itemId: string): string | undefined {
  const stem = OURS.exec(itemId)?.[1]
  if (stem) return stem.startsWith('dn') ? `resp_${stem}` : undefined
  return INPUT.exec(itemId)?.[1]
}
