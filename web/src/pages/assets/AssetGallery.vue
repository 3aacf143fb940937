<script setup lang="ts">
import { Document } from '@element-plus/icons-vue'
import { ref } from 'vue'
import { byId, api, downloadUrl, got, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import SecretDialog from '@/components/SecretDialog.vue'
import { bytes, day, time } from '@/format'
import { t } from '@/i18n'
import { can } from '@/session'

type Asset = Schemas['Asset']
defineProps<{ assets: Asset[] }>()
defineSlots<{ default(props: { asset: Asset }): unknown }>()

const shared = ref<Schemas['AssetLink']>()
const shareFor = 24 * 3600

function download(asset: Asset): void {
  const href = downloadUrl(`/assets/${asset.id}/content`, { download: true })
  Object.assign(document.createElement('a'), { href, download: '' }).click()
}

async function share(asset: Asset): Promise<void> {
  shared.value = await got(api.POST('/assets/{id}/link', { ...byId(asset.id), body: { expires_in_seconds: shareFor } }))
}
</script>

<template>
  <ul>
    <li v-for="asset in assets" :key="asset.id">
      <el-image
        v-if="asset.preview === 'image' && asset.preview_path"
        :src="asset.preview_path"
        :preview-src-list="[asset.preview_path]"
        :alt="asset.name"
        fit="contain"
        loading="lazy"
        preview-teleported
        hide-on-click-modal
        class="face"
      />
      <a v-else-if="asset.preview_path" :href="asset.preview_path" target="_blank" class="face">
        <el-icon :size="36"><Document /></el-icon>
        {{ t('assets.open') }}
      </a>
      <div v-else class="face muted small">
        <el-icon :size="36"><Document /></el-icon>
        {{ t('assets.noPreview') }}
      </div>
      <div class="about">
        <p class="clipped" :title="asset.name">
          <strong>{{ asset.name }}</strong>
        </p>
        <p class="muted small">{{ bytes(asset.size) }} · {{ day(asset.created_at) }}</p>
        <div class="row">
          <el-button link type="primary" size="small" @click="download(asset)">{{ t('download') }}</el-button>
          <ActionButton
            v-if="can('campaigns:write')"
            link
            type="primary"
            size="small"
            :label="t('assets.link')"
            :action="() => share(asset)"
          />
          <slot :asset="asset" />
        </div>
      </div>
    </li>
  </ul>
  <SecretDialog
    v-if="shared"
    :title="t('assets.link')"
    :hint="t('assets.linkHint', { when: time(shared.expires_at) })"
    :secret="shared.url"
    @close="shared = undefined"
  />
</template>

<style scoped>
ul {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(190px, 1fr));
  gap: 12px;
  list-style: none;
}
li {
  overflow: hidden;
  border: 1px solid var(--line);
  border-radius: 8px;
}
.face {
  display: flex;
  flex-direction: column;
  gap: 4px;
  align-items: center;
  justify-content: center;
  height: 130px;
  background: var(--page);
}
.about {
  padding: 8px 10px;
}
</style>
