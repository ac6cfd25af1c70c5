# Stands in for Komga: a service that knows nothing of pagewarm, and reads /comics.
ARG BASE
FROM $BASE
RUN apt-get update && apt-get install -y --no-install-recommends nginx-light \
 && echo 'server { listen 25600; root /comics; }' > /etc/nginx/sites-available/default
CMD ["nginx", "-g", "daemon off;"]
