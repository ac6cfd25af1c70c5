# pagewarm beside Komga. In this folder:
#
#   echo COMICS=/mnt/nas/comics > .env      # and PUID and PGID, if user 1000 may not read it
#   docker compose up -d
#
# Both bind the one mount on the host: that is how they share a page cache, and how pagewarm sees Komga's reads.
# rslave lets the NAS be mounted after they have started. On a Synology, which refuses it, use the README's lines.
services:
  komga:
    image: gotson/komga
    restart: unless-stopped
    ports: ["25600:25600"]
    volumes:
      - komga:/config
      - ${COMICS:?name the library, as in COMICS=/mnt/nas/comics}:/comics:ro,rslave

  pagewarm:
    image: pagewarm
    build: {context: .., dockerfile: docker/Dockerfile}
    pull_policy: never
    restart: unless-stopped
    user: ${PUID:-1000}:${PGID:-1000}
    read_only: true
    cap_drop: [ALL]
    cap_add: [CHOWN] # only to take over a new ./data
    mem_limit: 1g # the deck takes half, up to 2 GB. A film's start is 20 to 150 MB, so give video 4g
    stop_grace_period: 10s # Docker's default, but Podman would not wait at all
    volumes:
      - ${COMICS}:/library:ro,rslave
      - ./data:/data
    # environment:
    #   # To hold what everyone will play or read next, name your servers: see docs/servers.md.
    #   JELLYFIN_URL: http://jellyfin:8096
    #   JELLYFIN_KEY: ${JELLYFIN_KEY}
    #   KOMGA_URL: http://komga:25600
    #   KOMGA_KEY: ${KOMGA_KEY} # each person's, with commas
    #   # To trace Komga's own requests too, browse it through port 8485: see docs/proxy.md.
    #   UPSTREAM: http://komga:25600
    #   PROXY_LISTEN: 0.0.0.0:8485
    # ports: ["8485:8485"]

volumes:
  komga:
