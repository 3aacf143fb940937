<script setup lang="ts">
import { ref } from 'vue'
import { api } from '@/api/client'
import { all } from '@/api/lists'
import ActionButton from '@/components/ActionButton.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import NamedSelect from '@/components/NamedSelect.vue'
import PagedList from '@/components/PagedList.vue'
import { usePages, useQuery } from '@/composables/query'
import { t } from '@/i18n'
import { can } from '@/session'
import AssetGallery from './AssetGallery.vue'
import AssetUpload from './AssetUpload.vue'

const props = defineProps<{ to: 'campaigns' | 'customers'; id: string }>()
const attached = usePages(
  () => (props.to === 'campaigns' ? { campaign_id: props.id } : { customer_id: props.id }),
  (query) => api.GET('/assets', { params: { query } }),
)
const choosing = ref(false)
const chosen = ref<string>()
const library = useQuery(async () => (choosing.value ? all('/assets') : []))

async function change(method: 'put' | 'delete', asset = ''): Promise<void> {
  await api.request(method, `/${props.to}/{id}/assets/{asset_id}`, {
    params: { path: { id: props.id, asset_id: asset } },
  })
  attached.query.reload()
}
</script>

<template>
  <section class="card stack">
    <div class="row apart">
      <h2>{{ t('assets.attached') }}</h2>
      <div v-if="can(`${to}:write`, 'campaigns:write')" class="row">
        <el-button @click="choosing = true">{{ t('assets.choose') }}</el-button>
        <AssetUpload :customer="to === 'customers' ? id : undefined" :afterwards="(asset) => change('put', asset.id)" />
      </div>
    </div>
    <PagedList :pages="attached" :empty="t('assets.noneAttached')">
      <AssetGallery v-slot="{ asset }" :assets="attached.items">
        <ActionButton
          v-if="can(`${to}:write`)"
          link
          type="danger"
          size="small"
          :label="t('assets.detach')"
          :action="() => change('delete', asset.id)"
        />
      </AssetGallery>
    </PagedList>
    <FormDialog
      v-if="choosing"
      :title="t('assets.choose')"
      :verb="t('assets.attach')"
      :submit="async () => chosen && change('put', chosen)"
      @close="choosing = false"
    >
      <FormField name="asset" :label="t('nav.assets')"><NamedSelect v-model="chosen" :from="library" /></FormField>
    </FormDialog>
  </section>
</template>
