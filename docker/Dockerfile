# From the top of the clone: docker build -f docker/Dockerfile -t pagewarm .
# With --platform linux/arm64 the compiler still runs on this machine's own processor.
ARG BASE=debian:12-slim
ARG BUILD_BASE=$BASE

# Docker's older builder sets neither BUILDPLATFORM nor TARGETARCH, and builds only for this machine.
FROM --platform=${BUILDPLATFORM:-linux} $BUILD_BASE AS build
WORKDIR /src
COPY tools/install-deps.sh tools/
ARG TARGETARCH
RUN own=$(dpkg --print-architecture) \
 && case ${TARGETARCH:-$own} in arm) echo armhf ;; 386) echo i386 ;; *) echo "${TARGETARCH:-$own}" ;; esac > /arch \
 && if [ "$(cat /arch)" = "$own" ]; then tools/install-deps.sh; else tools/install-deps.sh --arch="$(cat /arch)"; fi \
 && apt-get install -y --no-install-recommends dpkg-dev
COPY . .
ARG JOBS
RUN dpkg-architecture -a "$(cat /arch)" -c tools/build.sh --toolchain cmake/cross.cmake
# The libraries to install come from the programs themselves, so that this suits any processor and Debian release.
RUN eval "$(dpkg-architecture -a "$(cat /arch)" --print-set)" \
 && cmake --install build --component programs --strip --prefix /out \
 && "$DEB_HOST_GNU_TYPE-g++" -O2 -s -o /out/claim-data docker/claim_data.cpp \
 && mkdir debian && touch debian/control \
 && dpkg-shlibdeps -O /out/bin/* > shlibs && sed 's/^shlibs:Depends=//' shlibs > /out/depends

FROM $BASE
COPY --from=build /out/depends /out/claim-data /usr/lib/pagewarm/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get satisfy -y --no-install-recommends "$(cat /usr/lib/pagewarm/depends)" \
      ca-certificates \
 && apt-get clean && rm -rf /var/lib/apt/lists/* \
 && find / -xdev -type f -perm /6000 -exec chmod a-s {} + \
 && chmod 4755 /usr/lib/pagewarm/claim-data \
 && useradd --no-create-home --home-dir /data --uid 1000 --non-unique pagewarm \
 && mkdir /library && mkdir -m 1777 /data
COPY --from=build /out/bin/ /usr/bin/
COPY docker/entrypoint.sh /usr/lib/pagewarm/
# A program for the wrong processor, or a missing one, fails here and not on the NAS.
RUN pagewarmd --version && pagewarm-rehearse < /dev/null

LABEL org.opencontainers.image.title=pagewarm \
      org.opencontainers.image.description="Makes video, audiobooks and comics on a NAS start at once while the disks sleep"
ENV LIBRARY=/library DATA=/data
USER 1000:1000
VOLUME /data
HEALTHCHECK --interval=30s --timeout=10s --start-period=10s CMD ["pagewarm", "health"]
ENTRYPOINT ["/usr/lib/pagewarm/entrypoint.sh"]
CMD ["pagewarmd"]
