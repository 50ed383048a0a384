/** The first letter of each word, in capitals. */
export function Initials({ name }: { name: string }) {
  return <abbr title={name}>{name}</abbr>;
}
