#include "readahead/naming/vocabulary.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/text.h"

namespace pagewarm::naming {
namespace {

struct Sense {
  Meaning meaning = Meaning::none;
  Position position = Position::word;
  std::uint8_t value = 0, step = 0;  ///< Each word of a row is worth one step more than the one before.
};

struct Synonyms {
  Sense sense;
  std::string_view words;  ///< Between commas. Case and accents do not matter.
};

constexpr Synonyms synonyms[] = {
    {{Meaning::chapter},
     "chapter,chapters,chap,chapt,chpt,chp,ch,episode,episodes,eps,ep,issue,issues,chapitre,capítulo,capitolo,capitol,"
     "capitolul,cap,episodio,kapitel,kapittel,kapitola,kap,folge,heft,hoofdstuk,rozdział,odcinek,luku,fejezet,bölüm,"
     "poglavlje,bab,kabanata,chương,глава,гл,выпуск,эпизод,розділ,κεφάλαιο,الفصل,فصل,الحلقة,قسمت,פרק,अध्याय,ตอนที่,"
     "ตอน,บทที่,その,其の,其之,챕터"},
    {{Meaning::chapter, Position::initial}, "c,e"},
    {{Meaning::chapter, Position::counter}, "話,话,章,回,화,회,장"},
    {{Meaning::volume},
     "volume,volumes,vol,vols,book,books,bk,tome,tomo,tom,volumen,volumul,livre,libro,livro,band,bd,buch,deel,boek,"
     "cd,disc,disk,disque,диск,bind,svazek,kötet,cilt,jilid,tập,quyển,том,книга,τόμος,المجلد,مجلد,جلد,כרך,खंड,เล่มที่,เล่ม"},
    {{Meaning::volume, Position::initial}, "v,t,т"},
    {{Meaning::volume, Position::counter}, "巻,卷,冊,册,集,권"},
    {{Meaning::season}, "season,saison,temporada,stagione,staffel,seizoen,sezon,сезон,الموسم,シーズン,시즌"},
    {{Meaning::season, Position::initial}, "s"},
    {{Meaning::season, Position::counter}, "季,期,기"},
    {{Meaning::part}, "part,pt,partie,parte,teil,część,kısım,phần,часть,частина,arc,act"},
    {{Meaning::part, Position::counter}, "部,부"},
    {{Meaning::number_sign}, "no,nr,n,num,number,numéro,第,제,year,jahrgang,jaargang,årgang,année,año,anno"},
    {{Meaning::ordinal}, "st,nd,rd,th,й,я"},
    {{Meaning::half, {}, 1}, "前,前編,前篇,前半,上,上編,上篇,상,상편,전편"},
    {{Meaning::half, {}, 2}, "中編,中篇,中,중,중편"},
    {{Meaning::half, {}, 3}, "後,后,後編,後篇,后篇,後半,后半,下,下編,下篇,하,하편,후편"},
    {{Meaning::half, {}, 4}, "完結編,完结篇"},
    {{Meaning::release_tag},
     "x264,x265,h264,h265,hevc,xvid,divx,av1,4k,uhd,hdtv,web dl,webdl,webrip,bluray,blu ray,bdrip,brrip,dvdrip,remux,"
     "repack,360p,480p,480i,576p,576i,720p,1080p,1080i,1440p,2160p"},
    {{Meaning::promo},
     "sample,samples,trailer,trailers,teaser,preview,promo,pv,ncop,nced,featurette,featurettes,bloopers,making of,"
     "behind the scenes,behindthescenes,deleted scene,deleted scenes,deletedscene"},
    {{Meaning::one_shot}, "oneshot,oneshots,one shot,one shots,読切,読み切り,단편"},
    {{Meaning::cover}, "cover,front cover,frontcover,couverture,portada,copertina,capa,обложка,表紙,封面,표지"},
    {{Meaning::prologue},
     "prologue,prolog,prólogo,proloog,prelude,preface,foreword,introduction,intro,pilot,пролог,プロローグ,序章,序幕,"
     "序話,楔子,프롤로그,서장,บทนำ"},
    {{Meaning::finale},
     "finale,final chapter,final episode,last chapter,最終話,最終回,最終章,最终话,最终章,최종화,마지막화"},
    {{Meaning::epilogue}, "epilogue,epilog,epílogo,epiloog,эпилог,епілог,エピローグ,終章,终章,尾声,에필로그,บทส่งท้าย"},
    {{Meaning::extra},
     "extra,extras,omake,bonus,special,specials,especial,speciale,side story,side stories,sidestory,gaiden,annual,"
     "annuals,sp,ova,oad,afterword,artbook,hors série,hs,экстра,бонус,спешл,番外,番外編,番外篇,特別編,特别篇,外伝,外传,"
     "外傳,おまけ,あとがき,后记,외전,번외,특별편,후기,ตอนพิเศษ"},
    {{Meaning::omnibus}, "omnibus,compendium,intégrale,gesamtausgabe,омнибус,合本,合集,総集編,합본"},
    {{Meaning::credits}, "credits,credit,créditos,back cover,backcover,recruitment,裏表紙,奥付,封底"},
    {{Meaning::numeral, {}, 0, 1},
     "zero,one,two,three,four,five,six,seven,eight,nine,ten,eleven,twelve,thirteen,fourteen,fifteen,sixteen,"
     "seventeen,eighteen,nineteen"},
    {{Meaning::numeral, {}, 20, 10}, "twenty,thirty,forty,fifty,sixty,seventy,eighty,ninety,hundred"},
    {{Meaning::numeral, {}, 1, 1}, "un,deux,trois,quatre,cinq,six,sept,huit,neuf,dix"},
    {{Meaning::numeral, {}, 1, 1}, "uno,dos,tres,cuatro,cinco,seis,siete,ocho,nueve,diez"},
    {{Meaning::numeral, {}, 1, 1}, "eins,zwei,drei,vier,fünf,sechs,sieben,acht,neun,zehn"},
    {{Meaning::nth, {}, 1, 1}, "first,second,third,fourth,fifth,sixth,seventh,eighth,ninth,tenth,eleventh,twelfth"},
    {{Meaning::month, {}, 1, 1},
     "january,february,march,april,may,june,july,august,september,october,november,december"},
    {{Meaning::month, {}, 1, 1}, "jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec"},
};

struct Phrase {
  std::optional<Sense> sense;
  bool goes_on = false;  ///< A longer phrase starts so.
};

/// By their tokens, with a space between each two.
using Phrases = std::unordered_map<std::string, Phrase>;

Phrases all_phrases() {
  Phrases phrases;
  for (auto [sense, words] : synonyms) {
    for (const std::string_view written : split(words, ',')) {
      std::string key;
      for (const Token& token : split_tokens(folded(written))) {
        if (!key.empty()) phrases[key].goes_on = true;
        key += key.empty() ? token.text : ' ' + token.text;
      }
      phrases[key].sense = sense;
      sense.value += sense.step;
    }
  }
  return phrases;
}

/// Makes `tokens[first]` the longest phrase that starts there, and says how many tokens that took.
std::size_t take_phrase(Tokens& tokens, std::size_t first) {
  static const Phrases phrases = all_phrases();
  Token& head = tokens[first];
  std::string key = head.text;
  std::size_t taken = 1;
  for (std::size_t end = first + 1;; ++end) {
    const auto found = phrases.find(key);
    if (found == phrases.end()) break;
    if (const std::optional<Sense>& sense = found->second.sense) {
      head.text = key;
      if (head.is_number()) head.kind = Token::Kind::word;
      head.meaning = sense->meaning;
      head.position = sense->position;
      head.value = sense->value;
      taken = end - first;
    }
    if (!found->second.goes_on || end == tokens.size() || tokens[end].gap.size() > 1) break;
    key += ' ' + tokens[end].text;
  }
  return taken;
}

}  // namespace

void recognise_words(Tokens& tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    tokens.erase(tokens.begin() + at + 1, tokens.begin() + at + take_phrase(tokens, at));
  }
}

unsigned month_like(std::string_view word) {
  // Many languages took their months from Latin, so a few starts of three or four letters serve them all.
  static const std::vector<std::string_view> starts = split(
      "jan gen ene янв sty oca | feb fev фев lut sub | mar maa мар spr pri fru len | apr avr abr апр kwi nis | "
      "may mai maj mag mei маи мая | jun juin giu июн cze haz sum som ete ver est zom | jul juil lug июл lip tem | "
      "aug aou ago авг sie agu | sep set сен wrz eyl aut fal her oto outo | oct okt ott out окт paz eki | "
      "nov ноя lis kas | dec dez des dic дек gru ara win vin hiv inv",
      ' ');
  const auto found = std::ranges::find_if(starts, [&](std::string_view start) { return word.starts_with(start); });
  return found == starts.end() ? 0 : 1 + static_cast<unsigned>(std::count(starts.begin(), found, "|"));
}

}  // namespace pagewarm::naming
