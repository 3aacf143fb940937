<script setup lang="ts">
import { computed, ref, shallowRef } from 'vue'
import { useRouter } from 'vue-router'
import { byId, api, got, ApiError, type Schemas } from '@/api/client'
import { all } from '@/api/lists'
import FormField from '@/components/FormField.vue'
import LoadedData from '@/components/LoadedData.vue'
import ServerForm from '@/components/ServerForm.vue'
import { edited } from '@/composables/edits'
import { useQuery, useSettled } from '@/composables/query'
import { t } from '@/i18n'
import { localPhone } from '@/phones'
import { can } from '@/session'
import { tellKept } from '../templates/kept'
import RuleGroup from './RuleGroup.vue'
import RuleWarnings from './RuleWarnings.vue'
import { isFilled, type RuleField, type RuleNode } from './rules'

const props = defineProps<{ segment: Schemas['Segment'] | null }>()
const router = useRouter()
const readonly = !can('customers:write')

const name = ref(props.segment?.name ?? '')
const text = ref(props.segment?.rule ?? 'true')
const tree = shallowRef<RuleNode>({ kind: 'group', match: 'all', children: [] })
// The two views are one rule. Whichever was edited last is its source, and the server derives the other.
const source = ref<'tree' | 'text'>(props.segment ? 'text' : 'tree')
const view = ref<'tree' | 'text'>(props.segment?.error ? 'text' : 'tree')
const draft = computed(() => (source.value === 'tree' ? { tree: tree.value } : { rule: text.value }))
const unfilled = computed(() => source.value === 'tree' && !isFilled(tree.value))

const attributes = useQuery(() => all('/attributes'))
const fields = computed((): RuleField[] => [
  ...(attributes.data ?? []).map(({ name, type }) => ({ name, type, label: name })),
  { name: 'tags', type: 'tags', label: t('field.tags') },
  { name: 'name', type: 'text', label: t('field.name') },
  { name: 'phone', type: 'text', label: t('field.phone') },
])

const sample = 8
const asked = useSettled(() => (unfilled.value ? undefined : draft.value))
const result = useQuery(async () => {
  const body = asked.value
  if (!body) return null
  const converted = await got(api.POST('/rules/convert', { body }))
  if (body === draft.value && body.tree) text.value = converted.rule
  if (body === draft.value && !body.tree) tree.value = converted.tree
  const counted = await got(
    readonly && props.segment
      ? api.GET('/segments/{id}/count', { params: { path: { id: props.segment.id }, query: { sample } } })
      : api.POST('/segments/preview', { body: { rule: converted.rule, sample } }),
  )
  return { ...counted, warnings: converted.warnings }
})
const behind = computed(() => result.loading || (!unfilled.value && asked.value !== draft.value))
// The other view would show an older rule.
const stuck = computed(() => view.value === source.value && (unfilled.value || Boolean(result.error)))
const views = computed(() =>
  (['tree', 'text'] as const).map((value) => ({
    value,
    label: t(value === 'tree' ? 'segments.builder' : 'segments.asText'),
    disabled: stuck.value && value !== view.value,
  })),
)

function editTree(next: RuleNode): void {
  tree.value = next
  source.value = 'tree'
}

async function save(): Promise<void> {
  if (unfilled.value) throw new ApiError({ code: 'required', detail: t('segments.unfilled') })
  const rule =
    source.value === 'text' ? text.value : (await got(api.POST('/rules/convert', { body: draft.value }))).rule
  const body = { name: name.value, rule }
  if (props.segment) {
    const changes = edited(body, props.segment)
    tellKept('segments', await got(api.PATCH('/segments/{id}', { ...byId(props.segment.id), body: changes })))
  } else await api.POST('/segments', { body })
  await router.push('/segments')
}
</script>

<template>
  <div class="with-aside">
    <ServerForm :submit="save" :disabled="readonly" class="card">
      <FormField name="name" :label="t('name')"><el-input v-model="name" /></FormField>
      <div class="stack rule">
        <div class="row apart">
          <span>{{ t('segments.rule') }}</span>
          <el-segmented v-model="view" :options="views" :disabled="false" size="small" />
        </div>
        <LoadedData v-if="view === 'tree'" :query="attributes">
          <RuleGroup
            :model-value="tree"
            :fields="fields"
            :error="result.error"
            :readonly="readonly"
            path="tree"
            :inert="source === 'text' && behind"
            @update:model-value="editTree"
          />
        </LoadedData>
        <div v-else>
          <el-input
            v-model="text"
            type="textarea"
            :autosize="{ minRows: 5 }"
            :aria-label="t('segments.asText')"
            spellcheck="false"
            class="mono"
            @input="source = 'text'"
          />
          <p v-if="result.error?.field === 'rule'" class="bad small" role="alert">{{ result.error.message }}</p>
          <p v-else class="muted small">
            {{ t('segments.example') }}
            <code>city in ["上海", "北京"] &amp;&amp; points >= 500 &amp;&amp; "vip" in tags</code>
          </p>
        </div>
        <RuleWarnings v-if="!result.error" :warnings="result.data?.warnings" />
      </div>
      <template v-if="!readonly" #actions="{ busy }">
        <el-button type="primary" native-type="submit" :loading="busy">{{ t('save') }}</el-button>
      </template>
    </ServerForm>
    <section class="card stack" :aria-busy="behind" aria-live="polite">
      <p v-if="unfilled || result.error?.field" class="muted">{{ t('segments.unfilled') }}</p>
      <LoadedData v-else v-slot="{ data }" :query="result">
        <template v-if="data">
          <h2 class="matches">{{ t('segments.matches', { n: data.count }) }}</h2>
          <ul>
            <li v-for="customer in data.sample" :key="customer.id">
              <span class="clipped">{{ customer.name || '—' }}</span>
              <router-link :to="`/customers/${customer.id}`" target="_blank">
                {{ localPhone(customer.phone) }}
              </router-link>
            </li>
          </ul>
        </template>
      </LoadedData>
    </section>
  </div>
</template>

<style scoped>
.rule {
  gap: 10px;
  margin-bottom: 18px;
}
.matches {
  font-size: 19px;
}
li {
  display: flex;
  gap: 12px;
  justify-content: space-between;
  padding: 6px 0;
  white-space: nowrap;
  border-top: 1px solid var(--line);
}
</style>
