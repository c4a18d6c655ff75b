const HEADER_FAT_SECTORS = 109
const ENTRY_BYTES = 128
const MIN_SECTOR_STREAM_BYTES = 4096
/** Where a directory entry names its left sibling, its right sibling and its first child. */
const LINK_OFFSETS = [68, 72, 76]

type Next = (from: number) => number

/** The sectors of one chain, which ends at a negative number. */
function chainOf(first: number, next: Next, most = Infinity): number[] {
  const seen = new Set<number>()
  for (let sector = first; sector >= 0 && seen.size < most; sector = next(sector)) {
    if (seen.has(sector)) throw new Error('Its links form a cycle.')
    seen.add(sector)
  }
  return [...seen]
}

/** Follows each link once, however many chains share it. */
function checkChains(starts: Iterable<number>, next: Next): void {
  const checked = new Set<number>()
  for (const start of starts) {
    for (const one of chainOf(start, (at) => (checked.has(at) ? -1 : next(at)))) checked.add(one)
  }
}

/** Throws if a compound file's streams or folders are linked in a cycle, which `cfb` follows until memory runs out. */
export function checkLinks(bytes: Buffer): void {
  const sectorBytes = bytes.readUInt16LE(26) === 4 ? 4096 : 512
  const perSector = sectorBytes / 4
  const offsetOf = (sector: number) => (sector + 1) * sectorBytes
  const numberAt = (offset: number) => (offset >= 0 && offset + 4 <= bytes.length ? bytes.readInt32LE(offset) : -1)
  const numbersAt = (offset: number, length: number) => Array.from({ length }, (_, at) => numberAt(offset + 4 * at))

  const difat = chainOf(numberAt(68), (sector) => numberAt(offsetOf(sector + 1) - 4), numberAt(72))
  const fat = [...numbersAt(76, HEADER_FAT_SECTORS), ...difat.flatMap((one) => numbersAt(offsetOf(one), perSector - 1))]
  function next(sector: number): number {
    const table = fat[Math.floor(sector / perSector)] ?? -1
    return table < 0 || offsetOf(sector) >= bytes.length ? -1 : numberAt(offsetOf(table) + 4 * (sector % perSector))
  }

  const entries = chainOf(numberAt(48), next).flatMap((sector) =>
    Array.from({ length: sectorBytes / ENTRY_BYTES }, (_, at) => offsetOf(sector) + at * ENTRY_BYTES),
  )
  const large = entries.filter((offset) => numberAt(offset + 120) >= MIN_SECTOR_STREAM_BYTES)
  checkChains(
    large.map((offset) => numberAt(offset + 116)),
    next,
  )

  const parents = new Map<number, number>()
  for (const [index, offset] of entries.entries()) {
    const isUnused = !bytes[offset + 66]
    if (isUnused) continue
    for (const linked of LINK_OFFSETS.map((at) => numberAt(offset + at)).filter((one) => one > 0)) {
      if (parents.has(linked)) throw new Error('A directory entry has two parents.')
      parents.set(linked, index)
    }
  }
  checkChains(parents.keys(), (entry) => parents.get(entry) ?? -1)
}
