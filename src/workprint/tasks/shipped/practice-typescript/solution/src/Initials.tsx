/** The first letter of each word, in capitals. */
export function Initials({ name }: { name: string }) {
  return <abbr title={name}>{name.replace(/(\S)\S*\s*/g, "$1").toUpperCase()}</abbr>;
}
