<?xml version="1.0"?>
<!-- For Unraid's Docker tab: see docs/unraid.md. The image is built on the server, and is in no registry. -->
<Container version="2">
  <Name>pagewarm</Name>
  <Repository>pagewarm</Repository>
  <Network>bridge</Network>
  <Shell>sh</Shell>
  <Privileged>false</Privileged>
  <Overview>Keeps the start of what you will play or read next in memory, so that it does not wait for sleeping disks. In Extra Parameters, change 99:100 to the library's owner.</Overview>
  <Category>Tools:</Category>
  <ExtraParams>--user 99:100 --read-only --memory 2g</ExtraParams>
  <Config Name="Library" Target="/library" Default="/mnt/user/media" Mode="ro" Type="Path" Display="always" Required="true" Mask="false" Description="The share that your media server reads.">/mnt/user/media</Config>
  <Config Name="Disks" Target="/mnt" Default="/mnt" Mode="ro,slave" Type="Path" Display="always" Required="true" Mask="false" Description="Leave this as it is. pagewarm finds the share's disks and pools here.">/mnt</Config>
  <Config Name="Data" Target="/data" Default="/mnt/cache/appdata/pagewarm" Mode="rw" Type="Path" Display="always" Required="true" Mask="false" Description="pagewarm's own files. Keep them on an SSD pool, so that they wake no disk.">/mnt/cache/appdata/pagewarm</Config>
  <Config Name="Jellyfin's address" Target="JELLYFIN_URL" Default="" Type="Variable" Display="always" Required="false" Mask="false" Description="Such as http://192.168.1.10:8096, to hold what is on everyone's home screen. For other servers, see docs/servers.md."></Config>
  <Config Name="Jellyfin's key" Target="JELLYFIN_KEY" Default="" Type="Variable" Display="always" Required="false" Mask="true" Description="From Dashboard &gt; API Keys."></Config>
</Container>
