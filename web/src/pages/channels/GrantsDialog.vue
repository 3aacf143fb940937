<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, byId, got } from '@/api/client'
import { all } from '@/api/lists'
import EmptyNote from '@/components/EmptyNote.vue'
import LoadedData from '@/components/LoadedData.vue'
import ErrorNote from '@/components/ErrorNote.vue'
import { attempt } from '@/composables/actions'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import type { Channel } from './channel'

const props = defineProps<{ channel: Channel }>()
const emit = defineEmits<{ close: [] }>()

const merchants = useQuery(() => all('/admin/merchants'))
const grants = useQuery(
  async () => new Set((await got(api.GET('/admin/channels/{id}/grants', byId(props.channel.id)))).merchant_ids),
)
const search = ref('')
const listed = computed(() =>
  merchants.data?.filter(
    ({ id, name, state }) =>
      (state === 'active' || grants.data?.has(id)) && name.toLowerCase().includes(search.value.trim().toLowerCase()),
  ),
)

async function toggle(merchantId: string): Promise<void> {
  const route = '/admin/channels/{id}/grants/{merchant_id}'
  const options = { params: { path: { id: props.channel.id, merchant_id: merchantId } } }
  await attempt(() => (grants.data?.has(merchantId) ? api.DELETE(route, options) : api.PUT(route, options)))
  grants.reload()
}
</script>

<template>
  <el-dialog
    :model-value="true"
    :title="t('channels.grantsOf', { name: channel.name })"
    width="520"
    append-to-body
    align-center
    @close="emit('close')"
  >
    <div class="stack">
      <p>{{ t('channels.grantsHint') }}</p>
      <el-input v-model="search" :placeholder="t('name')" :aria-label="t('name')" clearable />
      <ErrorNote v-if="merchants.error" :error="merchants.error" :retry="merchants.reload" />
      <LoadedData v-slot="{ data: granted }" :query="grants">
        <EmptyNote v-if="listed?.length === 0" :text="search ? t('noMatch') : t('nothingYet')" />
        <ul v-else>
          <li v-for="{ id, name, currency } in listed" :key="id">
            <div>
              {{ name }}
              <p v-if="currency !== channel.currency" class="muted small">
                {{ t('channels.otherCurrency', { currency }) }}
              </p>
            </div>
            <el-switch
              :model-value="granted.has(id)"
              :disabled="currency !== channel.currency"
              :aria-label="name"
              @change="toggle(id)"
            />
          </li>
        </ul>
      </LoadedData>
      <div class="row end">
        <el-button @click="emit('close')">{{ t('done') }}</el-button>
      </div>
    </div>
  </el-dialog>
</template>

<style scoped>
ul {
  max-height: 45vh;
  overflow-y: auto;
}
li {
  display: flex;
  gap: 16px;
  align-items: center;
  justify-content: space-between;
  padding: 4px 0;
}
li + li {
  border-top: 1px solid var(--line);
}
</style>
