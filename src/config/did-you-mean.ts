import editDistance from 'damerau-levenshtein'

const MAX_NAME_LENGTH = 100

/** ` Did you mean "x"?` for the nearest of `names`, or nothing when none is near. */
export function didYouMean(typed: string, names: Iterable<string>): string {
  const name = nearest(typed, names)
  return name === undefined ? '' : ` Did you mean "${name}"?`
}

export function nearest(
  typed: string,
  names: Iterable<string>,
  maxEdits = Math.ceil(typed.length / 4),
): string | undefined {
  if (typed.length > MAX_NAME_LENGTH) return undefined
  const normalize = (name: string) => name.toLowerCase().replace(/[-_ ]/g, '')
  let best: string | undefined
  let fewestEdits = maxEdits + 1
  for (const name of names) {
    const edits = name.length > MAX_NAME_LENGTH ? fewestEdits : editDistance(normalize(typed), normalize(name)).steps
    if (edits < fewestEdits) [best, fewestEdits] = [name, edits]
  }
  return best
}
