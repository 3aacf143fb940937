<script setup lang="ts">
import { computed, reactive, ref } from 'vue'
import { api, byId, got, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import FormDialog from '@/components/FormDialog.vue'
import SecretDialog from '@/components/SecretDialog.vue'
import { time } from '@/format'
import { t } from '@/i18n'
import { session } from '@/session'
import { copyOfKey, lastUse, scopeWords } from './keys'

// Confirms a change of a user's role or, if no role is given, the user's removal.
const props = defineProps<{
  user: Schemas['User']
  role?: Schemas['UserChange']['role']
  affected: Schemas['AffectedCredentials']
}>()
defineEmits<{ close: []; done: []; reissued: [] }>()

const verb = computed(() => t(props.role ? 'users.changeRole' : 'remove'))
// A key that users reissue for themselves would lose the same scopes as the old one.
const mayReissue = computed(() => props.user.id !== session.value?.user.id)
const reissued = reactive(new Set<string>())
const shown = ref<{ title: string; hint: string; secret: string }>()

function save(): Promise<unknown> {
  const { user, role } = props
  return role
    ? api.PATCH('/users/{id}', { ...byId(user.id), body: { role } })
    : api.DELETE('/users/{id}', byId(user.id))
}

async function reissueKey(key: Schemas['AffectedKey']): Promise<void> {
  const made = await got(api.POST('/keys', { body: copyOfKey(key) }))
  shown.value = { title: made.name, hint: t('keys.shownOnce'), secret: made.key }
  reissued.add(key.id)
}

async function reissueInvitation({ id, name, role }: Schemas['Invitation']): Promise<void> {
  const made = await got(api.POST('/invitations', { body: { name, role } as Schemas['NewInvitation'] }))
  const hint = t('users.linkHint', { when: time(made.expires_at) })
  shown.value = { title: t('users.linkFor', { name }), hint, secret: made.url }
  reissued.add(id)
}
</script>

<template>
  <FormDialog :title="verb" :verb="verb" :submit="save" @done="$emit('done')" @close="$emit('close')">
    <div class="stack question">
      <template v-if="role">
        <p>{{ t('users.roleAsk', { name: user.name, from: t(`role.${user.role}`), to: t(`role.${role}`) }) }}</p>
        <p class="muted">{{ t(`role.${role}Hint`) }}</p>
      </template>
      <p v-else>{{ t('users.removeAsk', { name: user.name }) }}</p>
      <template v-if="affected.keys.length">
        <p>
          <strong>{{ t(role ? 'users.keysShrink' : 'users.keysEnd') }}</strong>
          {{ t(mayReissue ? 'users.reissueHint' : 'users.ownKeysHint') }}
        </p>
        <ul>
          <li v-for="key in affected.keys" :key="key.id">
            <div>
              {{ key.name }}
              <code>{{ key.hint }}…</code>
              <p class="muted small">{{ t('keys.lastUse') }} · {{ lastUse(key) }}</p>
              <p v-if="role" class="muted small">
                {{
                  key.kept_scopes.length
                    ? t('users.keeps', { scopes: scopeWords(key.kept_scopes) })
                    : t('users.keepsNothing')
                }}
              </p>
            </div>
            <span v-if="reissued.has(key.id)" class="muted">{{ t('keys.reissued') }}</span>
            <ActionButton v-else-if="mayReissue" :label="t('keys.reissue')" :action="() => reissueKey(key)" />
          </li>
        </ul>
      </template>
      <template v-if="affected.invitations.length">
        <strong>{{ t('users.invitationsEnd') }}</strong>
        <ul>
          <li v-for="invitation in affected.invitations" :key="invitation.id">
            <div>{{ invitation.name }} · {{ t(`role.${invitation.role}`) }}</div>
            <span v-if="reissued.has(invitation.id)" class="muted">{{ t('keys.reissued') }}</span>
            <ActionButton
              v-else-if="mayReissue"
              :label="t('keys.reissue')"
              :action="() => reissueInvitation(invitation)"
              @done="$emit('reissued')"
            />
          </li>
        </ul>
      </template>
    </div>
  </FormDialog>
  <SecretDialog v-if="shown" v-bind="shown" @close="shown = undefined" />
</template>

<style scoped>
.question {
  margin-bottom: 16px;
}
li {
  display: flex;
  gap: 12px;
  align-items: center;
  justify-content: space-between;
  padding: 8px 0;
  overflow-wrap: anywhere;
  border-top: 1px solid var(--line);
}
li > span {
  flex: none;
}
</style>
