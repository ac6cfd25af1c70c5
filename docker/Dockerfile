# From the top of the clone: docker build -f docker/Dockerfile -t pagewarm .
ARG BASE=debian:12-slim

FROM $BASE AS build
WORKDIR /src
COPY tools/install-deps.sh tools/
RUN tools/install-deps.sh && apt-get install -y --no-install-recommends dpkg-dev
COPY . .
ARG JOBS
RUN tools/build.sh \
 && cmake --install build --component programs --strip --prefix /out \
 && c++ -O2 -s -o /out/claim-data docker/claim_data.cpp
# The libraries to install come from the programs themselves, so that this suits any processor and Debian release.
RUN mkdir debian && touch debian/control \
 && dpkg-shlibdeps -O /out/bin/* > shlibs && sed 's/^shlibs:Depends=//' shlibs > /out/depends

FROM $BASE
COPY --from=build /out/depends /out/claim-data /usr/lib/pagewarm/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get satisfy -y --no-install-recommends "$(cat /usr/lib/pagewarm/depends)" \
 && apt-get clean && rm -rf /var/lib/apt/lists/* \
 && find / -xdev -type f -perm /6000 -exec chmod a-s {} + \
 && chmod 4755 /usr/lib/pagewarm/claim-data \
 && useradd --no-create-home --home-dir /data --uid 1000 --non-unique pagewarm \
 && mkdir /library && mkdir -m 1777 /data
COPY --from=build /out/bin/ /usr/bin/
COPY docker/entrypoint.sh /usr/lib/pagewarm/

LABEL org.opencontainers.image.title=pagewarm \
      org.opencontainers.image.description="Read-ahead and tracing for comic libraries on a slow NAS"
ENV LIBRARY=/library DATA=/data
USER 1000:1000
VOLUME /data
HEALTHCHECK --interval=30s --timeout=10s --start-period=10s CMD ["pagewarm", "health"]
ENTRYPOINT ["/usr/lib/pagewarm/entrypoint.sh"]
CMD ["pagewarmd"]
