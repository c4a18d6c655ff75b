const circle = (x: number, y: number, r: number) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0-${2 * r} 0`

const PATHS = {
  explore: `${circle(7, 7, 4.5)}M10.5 10.5 14 14`,
  playground: 'M2.5 3h11v8H7l-3 2.5V11H2.5z',
  status: 'M3 13.5V9M8 13.5v-11M13 13.5V6',
  documents: 'M2 3.5h4.5L8 5h6v8H2z',
  info: `${circle(8, 8, 6)}M8 7.5V11M8 5v.1`,
  globe: `${circle(8, 8, 6)}M2 8h12M8 2c-3 3-3 9 0 12M8 2c3 3 3 9 0 12`,
  page: 'M3.5 2h6l3 3v9h-9zM6 8h4M6 11h4',
  close: 'm4 4 8 8M12 4l-8 8',
  copy: 'M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3',
  check: 'm3 8.5 3.5 3.5L13 4.5',
  code: 'M5 4.5 1.5 8 5 11.5M11 4.5 14.5 8 11 11.5',
  compare: 'M2 3h12v10H2zM8 3v10',
  plus: 'M8 3v10M3 8h10',
  send: 'M8 13V3M3.5 7.5 8 3l4.5 4.5',
  stop: 'M4 4h8v8H4z',
  refresh: 'M13.5 8A5.5 5.5 0 1 1 12 4.2M13 2v3h-3',
  shield: 'M8 2l5 2v4c0 3-2 5-5 6-3-1-5-3-5-6V4z',
}

export type IconName = keyof typeof PATHS

export const Icon = ({ name }: { name: IconName }) => (
  <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
)
