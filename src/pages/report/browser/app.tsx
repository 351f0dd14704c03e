import type { ComponentChildren, VNode } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { formatCount } from "../../../common/format.js";
import { Header } from "../components/parts.js";
import type { PageData } from "../data.js";
import { Comparison } from "./comparison.js";
import { Explorer } from "./explorer.js";
import { ModelContext, modelOf, type PageModel } from "./model.js";
import { NotShown } from "./not-shown.js";
import { Overview } from "./overview.js";
import { usePlace } from "./place.js";
import { Reproduction } from "./reproduction.js";
import { linkTo, useRoute } from "./route.js";
import { StateMark } from "./state.js";

export interface Tab {
  id: string;
  name: string;
  count?: number;
  content: VNode;
}

function tabsOf({ run: { grade }, other, leaves }: PageModel): Tab[] {
  const hidden = grade?.not_shown ?? [];
  const tabs: (Tab | false)[] = [
    { id: "overview", name: "Overview", content: <Overview /> },
    other !== null && { id: "comparison", name: "Comparison", content: <Comparison other={other} /> },
    { id: "leaves", name: "Leaves", count: leaves.length, content: <Explorer /> },
    !!(grade?.reproduction ?? other?.grade?.reproduction) && {
      id: "reproduction",
      name: "Reproduction",
      content: <Reproduction />,
    },
    hidden.length > 0 && {
      id: "not-shown",
      name: "Not shown",
      count: hidden.length,
      content: <NotShown files={hidden} />,
    },
  ];
  return tabs.filter((tab) => tab !== false);
}

interface AppProps {
  data: PageData;
  /** The viewer adds these. */
  moreTabs?: Tab[];
  status?: ComponentChildren;
}

export function App({ data, moreTabs = [], status }: AppProps): VNode {
  const model = useMemo(() => modelOf(data), [data]);
  const route = useRoute();
  const tabs = [...tabsOf(model), ...moreTabs];
  const wanted = route.view ?? (Object.keys(route).length > 0 ? "leaves" : "comparison");
  const open = tabs.find(({ id }) => id === wanted) ?? tabs[0];
  usePlace(open?.id);
  // A tab's link leads back to where that tab was left.
  const left = useRef(new Map<string | undefined, string>()).current;
  left.set(open?.id, linkTo({ ...route, view: open?.id }));
  const linkToTab = (tab: Tab): string => (tab !== open && left.get(tab.id)) || linkTo({ view: tab.id });
  return (
    <ModelContext.Provider value={model}>
      <Header home="#view=overview">
        <nav class="tabs" aria-label="Parts of the report">
          {tabs.map((tab) => (
            <a key={tab.id} href={linkToTab(tab)} aria-current={tab === open ? "page" : undefined}>
              {tab.name}
              {tab.count !== undefined && <span class="count">{formatCount(tab.count)}</span>}
            </a>
          ))}
        </nav>
        <StateMark />
        {status}
      </Header>
      <main class={`wrap stack view-${open?.id}`}>{open?.content}</main>
    </ModelContext.Provider>
  );
}
