import type { Database } from '../../runtime/store/open-database.ts'
import { preparePassages } from './schema.ts'
import type { StoredPassage } from './stored-passage.ts'

const MAX_TERMS = 32
const PASSAGES = 4
/** Room for the terms of Korean particles between the words. */
const SLACK = 8

/** Finds passages in which the terms stand in a row, or else close together. */
export function createTermLookup(db: Database): (terms: readonly string[]) => StoredPassage[] {
  const matching = preparePassages(db, `SELECT rowid AS id FROM terms WHERE terms MATCH ? LIMIT ${PASSAGES}`)
  return (terms) => {
    const quoted = terms.slice(0, MAX_TERMS).map((term) => `"${term.replaceAll('"', '""')}"`)
    if (quoted.length === 0) return []
    const inRow = matching(quoted.join(' + '))
    return inRow.length > 0 ? inRow : matching(`NEAR(${quoted.join(' ')}, ${quoted.length + SLACK})`)
  }
}
