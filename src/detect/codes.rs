//! Language codes: ISO 639-1 where one exists, else ISO 639-3.

/// Every three-letter code that has a two-letter one.
const SHORT_CODES: &str = "\
    aar:aa abk:ab afr:af aka:ak amh:am ara:ar arg:an asm:as ava:av ave:ae aym:ay aze:az bak:ba \
    bam:bm bel:be ben:bn bis:bi bod:bo bos:bs bre:br bul:bg cat:ca ces:cs cha:ch che:ce chu:cu \
    chv:cv cor:kw cos:co cre:cr cym:cy dan:da deu:de div:dv dzo:dz ell:el eng:en epo:eo est:et \
    eus:eu ewe:ee fao:fo fas:fa fij:fj fin:fi fra:fr fry:fy ful:ff gla:gd gle:ga glg:gl glv:gv \
    grn:gn guj:gu hat:ht hau:ha hbs:sh heb:he her:hz hin:hi hmo:ho hrv:hr hun:hu hye:hy ibo:ig \
    ido:io iii:ii iku:iu ile:ie ina:ia ind:id ipk:ik isl:is ita:it jav:jv jpn:ja kal:kl kan:kn \
    kas:ks kat:ka kau:kr kaz:kk khm:km kik:ki kin:rw kir:ky kom:kv kon:kg kor:ko kua:kj kur:ku \
    lao:lo lat:la lav:lv lim:li lin:ln lit:lt ltz:lb lub:lu lug:lg mah:mh mal:ml mar:mr mkd:mk \
    mlg:mg mlt:mt mon:mn mri:mi msa:ms mya:my nau:na nav:nv nbl:nr nde:nd ndo:ng nep:ne nld:nl \
    nno:nn nob:nb nor:no nya:ny oci:oc oji:oj ori:or orm:om oss:os pan:pa pli:pi pol:pl por:pt \
    pus:ps que:qu roh:rm ron:ro run:rn rus:ru sag:sg san:sa sin:si slk:sk slv:sl sme:se smo:sm \
    sna:sn snd:sd som:so sot:st spa:es sqi:sq srd:sc srp:sr ssw:ss sun:su swa:sw swe:sv tah:ty \
    tam:ta tat:tt tel:te tgk:tg tgl:tl tha:th tir:ti ton:to tsn:tn tso:ts tuk:tk tur:tr twi:tw \
    uig:ug ukr:uk urd:ur uzb:uz ven:ve vie:vi vol:vo wln:wa wol:wo xho:xh yid:yi yor:yo zha:za \
    zho:zh zul:zu";

/// What people write for one of our codes: other detectors' codes, names and country codes.
const MISTAKES: &str = "no:nb iw:he in:id jw:jv fil:tl cmn:zh chi:zh dut:nl ger:de gre:el per:fa \
    farsi:fa filipino:tl mandarin:zh norwegian:nb \
    cn:zh cz:cs dk:da gr:el jp:ja kr:ko se:sv ua:uk vn:vi";

fn pairs(list: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    list.split(' ').filter_map(|pair| pair.split_once(':'))
}

/// The code by which `label` is reported. Labels that are not ISO 639-3 codes stay as they are.
pub fn shorten(label: &str) -> &str {
    pairs(SHORT_CODES).find(|pair| pair.0 == label).map_or(label, |pair| pair.1)
}

/// Whether `label` is the code of a well-known language, in either length.
pub fn is_language(label: &str) -> bool {
    name(label).is_some() || pairs(SHORT_CODES).any(|pair| pair.0 == label || pair.1 == label)
}

/// The English name, from ISO 639-3, of a language of the bundled model.
pub fn name(code: &str) -> Option<&'static str> {
    include_str!("names.txt").lines().find_map(|line| line.strip_prefix(code)?.strip_prefix(' '))
}

/// Where `code`, in either length and any case, is among `known`.
pub fn position(code: &str, known: &[String]) -> Option<usize> {
    let find = |code: &str| known.iter().position(|known| known == code);
    find(code).or_else(|| find(shorten(&code.trim().to_lowercase())))
}

/// The one of `known` that was most likely meant by `code`, which may also be a language's name.
pub fn nearest<'a>(code: &str, known: &[&'a str]) -> Option<&'a str> {
    let code = code.trim().to_lowercase();
    let bare = code.split(['-', '_']).next().unwrap_or_default();
    let meant = pairs(MISTAKES).find(|pair| pair.0 == shorten(bare)).map_or(bare, |pair| pair.1);
    let likeness = |known: &&str| {
        let long = pairs(SHORT_CODES).find(|pair| pair.1 == *known).map_or(*known, |pair| pair.0);
        let in_order =
            |mut long: std::str::Chars<'_>| meant.chars().all(|c| long.any(|other| other == c));
        let like =
            |known: &str| strsim::jaro_winkler(meant, known) + f64::from(u8::from(meant == known));
        let named = name(known).filter(|_| meant.len() > 3).map(str::to_lowercase);
        let by_name = named.map_or(0.0, |name| like(&name) + 0.1);
        by_name.max(like(known).max(like(long)) + 0.2 * f64::from(u8::from(in_order(long.chars()))))
    };
    // Among equals, the first wins.
    known.iter().rev().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
