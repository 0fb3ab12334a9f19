"""The works that a methods paragraph may cite, by the words that cite them."""

REFERENCES = {
    "Adams 2014a": "Adams DC (2014a) A method for assessing phylogenetic least squares models for shape and"
    " other high-dimensional multivariate data. Evolution 68: 2675–2688.",
    "Adams 2014b": "Adams DC (2014b) A generalized K statistic for estimating phylogenetic signal from shape"
    " and other high-dimensional multivariate data. Systematic Biology 63: 685–697.",
    "Adams 2016": "Adams DC (2016) Evaluating modularity in morphometric data: challenges with the RV"
    " coefficient and a new test measure. Methods in Ecology and Evolution 7: 565–572.",
    "Bookstein 1997": "Bookstein FL (1997) Landmark methods for forms without landmarks: morphometrics of"
    " group differences in outline shape. Medical Image Analysis 1: 225–243.",
    "Brunner et al. 1997": "Brunner E, Dette H, Munk A (1997) Box-type approximations in nonparametric"
    " factorial designs. Journal of the American Statistical Association 92: 1494–1502.",
    "Cardini 2019": "Cardini A (2019) Integration and modularity in Procrustes shape data: is there a risk of"
    " spurious results? Evolutionary Biology 46: 90–105.",
    "Collyer and Adams 2018": "Collyer ML, Adams DC (2018) RRPP: an R package for fitting linear models to"
    " high-dimensional data using residual randomization. Methods in Ecology and Evolution 9: 1772–1779.",
    "Collyer et al. 2015": "Collyer ML, Sekora DJ, Adams DC (2015) A method for analysis of phenotypic change"
    " for phenotypes described by high-dimensional data. Heredity 115: 357–365.",
    "Cootes et al. 2001": "Cootes TF, Edwards GJ, Taylor CJ (2001) Active appearance models. IEEE"
    " Transactions on Pattern Analysis and Machine Intelligence 23: 681–685.",
    "Davies et al. 2002": "Davies RH, Twining CJ, Cootes TF, Waterton JC, Taylor CJ (2002) A minimum"
    " description length approach to statistical shape modeling. IEEE Transactions on Medical Imaging 21:"
    " 525–537.",
    "Hennig 2007": "Hennig C (2007) Cluster-wise assessment of cluster stability. Computational Statistics"
    " and Data Analysis 52: 258–271.",
    "Holm 1979": "Holm S (1979) A simple sequentially rejective multiple test procedure. Scandinavian Journal"
    " of Statistics 6: 65–70.",
    "Klingenberg 2009": "Klingenberg CP (2009) Morphometric integration and modularity in configurations of"
    " landmarks: tools for evaluating a priori hypotheses. Evolution and Development 11: 405–421.",
    "Klingenberg et al. 2002": "Klingenberg CP, Barluenga M, Meyer A (2002) Shape analysis of symmetric"
    " structures: quantifying variation among individuals and asymmetry. Evolution 56: 1909–1920.",
    "Ledoit and Wolf 2004": "Ledoit O, Wolf M (2004) A well-conditioned estimator for large-dimensional"
    " covariance matrices. Journal of Multivariate Analysis 88: 365–411.",
    "Nichols and Holmes 2002": "Nichols TE, Holmes AP (2002) Nonparametric permutation tests for functional"
    " neuroimaging: a primer with examples. Human Brain Mapping 15: 1–25.",
    "Perez et al. 2006": "Perez SI, Bernal V, Gonzalez PN (2006) Differences between sliding semi-landmark"
    " methods in geometric morphometrics, with an application to human craniofacial and dental variation."
    " Journal of Anatomy 208: 769–784.",
    "Rohlf and Corti 2000": "Rohlf FJ, Corti M (2000) Use of two-block partial least-squares to study"
    " covariation in shape. Systematic Biology 49: 740–753.",
    "Rohlf and Slice 1990": "Rohlf FJ, Slice D (1990) Extensions of the Procrustes method for the optimal"
    " superimposition of landmarks. Systematic Zoology 39: 40–59.",
    "Rubin 1981": "Rubin DB (1981) The Bayesian bootstrap. Annals of Statistics 9: 130–134.",
    "Thodberg 2003": "Thodberg HH (2003) Minimum description length shape and appearance models. Information"
    " Processing in Medical Imaging 18: 51–62.",
    "Zelditch et al. 2012": "Zelditch ML, Swiderski DL, Sheets HD, Fink WL (2012) Geometric Morphometrics for"
    " Biologists: A Primer, 2nd edition. Academic Press, Amsterdam.",
}
