// What a tab holds belongs to whoever was signed in when it was typed or shown.
import { computed, effect, untracked } from "@preact/signals";
import { api, asApiError, caller, reply } from "../api/client";
import { discardDrafts, mayDiscard } from "../core/drafts";
import { setNodeTime } from "../core/format";
import { closeDialogUnlessDraft } from "../ui/Dialog";
import { clearToast } from "../ui/Toast";

const user = computed(() => caller.value?.name);
let owner: string | undefined;

effect(() => {
  const name = user.value;
  untracked(() => {
    if (name && name !== owner) discardDrafts();
    owner = name ?? owner;
    closeDialogUnlessDraft();
    clearToast();
  });
});

/** Also notices a session that has ended, and roles that have changed. */
export async function readSession(): Promise<void> {
  try {
    caller.value = await reply(api.GET("/session"));
    setNodeTime((await reply(api.GET("/info"))).now);
  } catch (error) {
    if (asApiError(error).status !== 401) throw error;
  }
}

export async function signOut(): Promise<void> {
  if (!mayDiscard()) return;
  await api.DELETE("/session");
  discardDrafts();
  caller.value = null;
}
