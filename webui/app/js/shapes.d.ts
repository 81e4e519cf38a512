// The API's JSON, as docs/openapi.yaml describes it.
interface Crumb {
  id: string;
  label: string;
  count: number;
}
interface Card extends Crumb {
  hits: number;
  groups: number;
  covers: string[];
  children?: Card[];
}
interface TreeNode extends Card {
  path: Crumb[];
  siblings: Crumb[];
  children: Card[];
  items: Item[];
  corrected?: string;
  warning?: string;
}
interface Item {
  id: string;
  source: string;
  node: string;
  branch: string[];
  title: string;
  caption: string;
  tags: string[];
  taken: string;
  width: number;
  height: number;
  name: string;
  label: string;
  kind: string;
  machine_tags?: string[];
  frame?: number;
  time?: number;
  stack?: number;
  best?: boolean;
  spare?: boolean;
  marks?: string[];
}
interface Detail extends Item {
  format: string;
  bytes: number;
  fields: { name: string; value: string }[];
  concepts: string[];
  trail: Crumb[];
  alt?: string;
  camera?: string;
  taken_from?: string;
  turned?: boolean;
  toned?: boolean;
  gps?: { latitude: number; longitude: number };
  companions?: string[];
  page?: string;
  page_title?: string;
  context?: string;
  warning?: string;
  unavailable?: string;
}
interface Results {
  revision?: string;
  total: number;
  hits: Item[];
  groups: { concepts: string[]; ids: string[] }[];
  corrected?: string;
  warning?: string;
  hint?: string;
}
interface Count {
  value: string;
  count: number;
}
interface Period {
  from: string;
  to: string;
  count: number;
}
interface Facets {
  fields: { field: string; values: Count[]; more: boolean }[];
  dates: Period[];
}
interface Stack {
  count: number;
  exact: boolean;
  items: Item[];
}
interface Progress {
  stage: string;
  done: number;
  total: number;
  seconds_left: number;
  bytes: number;
}
interface Info {
  revision?: string;
  name: string;
  generation: number;
  items: number;
  suggestions: string[];
  stacks?: number;
  skipped?: number;
  progress?: Progress;
  words?: string[];
}

/** The pictures that a view shows, in order, for the viewer and for ranges. */
interface Pictures {
  length: number;
  at(index: number): Promise<Item | undefined>;
  indexOf(id: string): number;
  reveal?(index: number): void;
}
/** What a view puts on the page. `shown` runs once it is there, and `close` when it leaves. */
interface View {
  title: string;
  content: (Node | false | undefined)[];
  pictures?: Pictures;
  shown?(): void;
  close?(): void;
}
