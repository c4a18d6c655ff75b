import type { ComponentChildren } from 'preact'

interface Props {
  class?: string
  label: string
  head: string[]
  /** A row's first cell names it. */
  rows: ComponentChildren[][]
}

export const Table = ({ label, head, rows, ...rest }: Props) => (
  <table {...rest} aria-label={label}>
    <thead>
      <tr>
        {head.map((name) => (
          <th key={name} scope="col">
            {name}
          </th>
        ))}
      </tr>
    </thead>
    <tbody>
      {rows.map(([name, ...cells], row) => (
        <tr key={row}>
          <th scope="row">{name}</th>
          {cells.map((cell, column) => (
            <td key={column}>{cell}</td>
          ))}
        </tr>
      ))}
    </tbody>
  </table>
)
